// A table's rows as the server read them, a page at a time.

import { get } from "../api.js";
import { actions, h, hint, link, section, styled, table } from "../dom.js";
import { count } from "../format.js";

const PAGE = 25;
const MOST_COLUMNS = 200;

export async function rowsTab(dataset, { query }) {
  const after = Math.max(Number.parseInt(query.after) || 0, 0);
  const page = await get(`/v1/datasets/${dataset.id}/rows?after=${after}&limit=${PAGE}`);
  const shown = dataset.columns.slice(0, MOST_COLUMNS);
  const title = ({ name, type }) => h("span", { class: type === "number" && "figure" }, name);
  const cell = (value, { type }) =>
    h(
      "span",
      { class: `${type === "number" ? "figure" : ""} ${value == null ? "hint" : ""}` },
      value == null ? "missing" : String(value),
    );
  const row = (cells, index) => [count(after + index + 1), ...shown.map((column) => cell(cells[column.name], column))];
  const listing = styled("sideways", table(["#Row", ...shown.map(title)], page.results.map(row)));
  // It scrolls by keyboard too.
  Object.assign(listing, { tabIndex: 0, role: "region", ariaLabel: "Rows" });
  const to = (start, text) => link(`datasets/${dataset.id}/rows?after=${start}`, text);
  return section(
    page.results.length ? `Rows ${count(after + 1)} to ${count(after + page.results.length)}` : "No rows are left",
    shown.length < dataset.columns.length && hint(`Only the first ${MOST_COLUMNS} columns are shown.`),
    listing,
    actions(after > 0 && to(Math.max(after - PAGE, 0), "Earlier"), page.next != null && to(page.next, "Later")),
  );
}
