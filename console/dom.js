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
export const tags = (pairs) => Object.entries(pairs).map(([key, value]) => [" ", badge("tag", `${key}:${value}`)]);
export const heading = (title, ...about) => h("div", {}, h("h1", {}, title), hint(about));
export const notices = (warnings = []) =>
  stack(warnings.map((warning) => h("p", { class: "notice" }, inWords(warning.message))));

/** A column's name, which may break after an underscore or a dot, and before a capital. */
export const breakable = (name) => name.split(/(?<=[_.])|(?<=[a-z])(?=[A-Z])/).map((part) => [part, h("wbr")]);

/** `tabs` are lists that start with a part of the address and a title. */
export function tabBar(label, path, tabs, shown) {
  const tab = (own) => h("a", { href: `#/${path}/${own[0]}`, "aria-current": own === shown && "page" }, own[1]);
  return h("nav", { class: "tabs", "aria-label": label }, tabs.map(tab));
}

/** Adds a class to an element, and returns it. */
export function styled(kind, element) {
  element.classList.add(kind);
  return element;
}

const terms = (kind, pairs) =>
  h(
    "dl",
    { class: kind },
    pairs.filter(Boolean).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );
export const figures = (pairs) => terms("figures", pairs);
export const facts = (pairs) => terms("facts", pairs);

/** A title that starts with # heads a column of numbers, and one that ends with ? is left out on a phone. A title that
 * is no string is shown as it is. */
export function table(titles, rows) {
  const marked = titles.map((title) => (typeof title === "string" ? title : ""));
  const kind = (column) => ({
    class: present([marked[column].startsWith("#") && "number", marked[column].endsWith("?") && "minor"]).join(" "),
  });
  const heading = (title, column) =>
    h("th", { scope: "col", ...kind(column) }, marked[column] ? title.replace(/^#|\?$/g, "") : title);
  const row = (cells) =>
    h(
      "tr",
      {},
      cells.map((cell, column) => h("td", kind(column), cell)),
    );
  return h(
    "div",
    { class: "table" },
    h("table", {}, h("thead", {}, h("tr", {}, titles.map(heading))), h("tbody", {}, rows.map(row))),
  );
}
