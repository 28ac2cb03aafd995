// Building pages. Strings only ever become text nodes, so users' text stays text.

import { inWords } from "./words.js";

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
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

export const fillWith = (element, ...children) => element.replaceChildren(...present(children));
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const section = (title, ...children) => h("section", {}, h("h2", {}, title), children);
export const stack = (...children) => h("div", { class: "stack" }, children);
export const columns = (...children) => h("div", { class: "columns" }, children);
export const halves = (...children) => h("div", { class: "columns halves" }, children);
export const actions = (...children) => h("div", { class: "actions" }, children);
export const hint = (...children) => h("p", { class: "hint" }, children);
export const link = (path, ...text) => h("a", { href: `#/${path}` }, text);
export const badge = (kind, text = kind) => h("span", { class: `badge ${kind}` }, text);
export const tags = (pairs) => Object.entries(pairs).map(([key, value]) => [" ", badge("tag", `${key}: ${value}`)]);
export const heading = (title, ...about) => h("div", {}, h("h1", {}, title), hint(about));
export const notices = (warnings = []) =>
  stack(warnings.map((warning) => h("p", { class: "notice" }, inWords(warning.message))));

const terms = (kind, pairs) =>
  h(
    "dl",
    { class: kind },
    pairs.filter(Boolean).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );
export const figures = (pairs) => terms("figures", pairs);
export const facts = (pairs) => terms("facts", pairs);

/** A title that starts with # heads a column of numbers, and one that ends with ? is left out on a phone. */
export function table(titles, rows, isMarked = () => false) {
  const kind = (column) => ({
    class: present([titles[column].startsWith("#") && "number", titles[column].endsWith("?") && "minor"]).join(" "),
  });
  const head = h(
    "tr",
    {},
    titles.map((title, column) => h("th", { scope: "col", ...kind(column) }, title.replace(/^#|\?$/g, ""))),
  );
  const body = rows.map((cells, row) =>
    h(
      "tr",
      { class: isMarked(row) && "marked" },
      cells.map((cell, column) => h("td", kind(column), cell)),
    ),
  );
  return h("div", { class: "scroll" }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}
