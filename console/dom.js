// Building pages. Strings only ever become text nodes, so users' text stays text.

const SVG = "http://www.w3.org/2000/svg";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

export const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);
export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);

export const percent = (share) => (share == null ? "–" : `${(100 * share).toFixed(1)}%`);
export const count = (number) => number.toLocaleString("en");
export const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const section = (title, ...children) => h("section", {}, h("h2", {}, title), children);
export const hint = (...children) => h("p", { class: "hint" }, children);
export const badge = (status) => h("span", { class: `badge ${status}` }, status);
export const heading = (title, ...about) => h("div", {}, h("h1", {}, title), hint(about));
export const notices = (warnings = []) => h("div", { class: "stack" }, warnings.map((warning) => h("p", { class: "notice" }, warning.message)));
export const figures = (pairs) => h("dl", { class: "figures" }, pairs.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))));

/** A title that starts with # heads a column of numbers. */
export function table(titles, rows, isMarked = () => false) {
  const align = (column) => ({ class: titles[column].startsWith("#") && "number" });
  const head = h("tr", {}, titles.map((title, column) => h("th", { scope: "col", ...align(column) }, title.replace(/^#/, ""))));
  const body = rows.map((cells, row) => h("tr", { class: isMarked(row) && "marked" }, cells.map((cell, column) => h("td", align(column), cell))));
  return h("div", { class: "scroll" }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

export const input = (label, name, attributes = {}) => h("label", {}, label, h("input", { name, ...attributes }));

/** `options` are pairs of a value and its text. */
export function select(label, name, options, chosen) {
  return h("label", {}, label, h("select", { name }, options.map(([value, text]) => h("option", { value, selected: value === chosen }, text))));
}

export const errorBox = () => h("p", { class: "notice error", role: "alert" });

/** Runs an action once at a time, and shows its failure in `errors`. The button keeps the focus meanwhile. */
export async function attempt(button, errors, action) {
  if (button.ariaBusy === "true") return;
  button.ariaBusy = "true";
  errors.textContent = "";
  try {
    await action();
  } catch (error) {
    errors.textContent = error.message;
  } finally {
    button.ariaBusy = "false";
  }
}

/** `submit` gets the form's filled fields as an object. */
export function form(buttonText, submit, ...children) {
  const [button, errors] = [h("button", {}, buttonText), errorBox()];
  const onsubmit = (event) => {
    event.preventDefault();
    const filled = [...new FormData(event.target)].filter(([, value]) => value !== "");
    attempt(button, errors, () => submit(Object.fromEntries(filled)));
  };
  return h("form", { onsubmit }, children, errors, h("div", { class: "actions" }, button));
}

/** To four significant digits. */
export const short = (value) => String(Number(value.toPrecision(4)));
