// A model's rules, in the server's own words.

import { send } from "../api.js";
import { breakable, fillWith, h } from "../dom.js";

/** A table with more columns is stacked where the page is narrow. */
const MOST_SIDE_BY_SIDE = 3;

export async function printedRules(model) {
  // The server escapes users' text, and the page's policy runs no script from it.
  const html = await (await send("GET", `/v1/models/${model.id}/rules?format=html`)).text();
  const printed = h("div", { class: "printed" }, [
    ...new DOMParser().parseFromString(html, "text/html").body.childNodes,
  ]);
  printed.querySelectorAll("code").forEach((code) => fillWith(code, breakable(code.textContent)));
  for (const table of printed.querySelectorAll("table")) {
    const titles = [...table.rows[0].cells].map((cell) => cell.textContent);
    if (titles.length <= MOST_SIDE_BY_SIDE) continue;
    table.classList.add(titles.length > 8 ? "stacked" : "wide");
    for (const cell of table.querySelectorAll("td")) cell.dataset.title = titles[cell.cellIndex];
  }
  return printed;
}
