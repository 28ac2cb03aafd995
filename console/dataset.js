// A table as the server read it, beside the form that trains on it.

import { get } from "./api.js";
import { count, h, heading, hint, notices, section, table } from "./dom.js";
import { trainingForm } from "./training.js";

const DELIMITERS = { ",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes", " ": "spaces" };

function contents(column) {
  if (column.commonest) return column.commonest.map((level) => level.value).join(", ") + (column.levels > column.commonest.length ? `, … (${count(column.levels)} in all)` : "");
  return column.min == null ? "" : `${column.min} to ${column.max}`;
}

export async function datasetPage(id) {
  const dataset = await get(`/v1/datasets/${id}`);
  const { format, delimiter, encoding, sheet } = dataset.dialect;
  const about = [`${count(dataset.rows)} rows`, `${count(dataset.columns.length)} columns`, format.toUpperCase(), DELIMITERS[delimiter] ?? delimiter, encoding, sheet];
  const boxes = dataset.columns.map((column) => {
    const isUsual = !column.constant && !column.identifier && column.type !== "text";
    return h("input", { type: "checkbox", checked: isUsual, disabled: column.constant, "aria-label": `Learn from ${column.name}` });
  });
  const kind = (column) => (column.constant && "constant") || (column.identifier && "identifier") || column.type;
  const rows = dataset.columns.map((column, index) => [boxes[index], column.name, h("span", { class: "badge" }, kind(column)), count(column.missing), contents(column)]);
  const chosen = () => dataset.columns.filter((_, index) => boxes[index].checked).map((column) => column.name);
  return [
    heading(dataset.name || "Unnamed table", about.filter(Boolean).join(" · ")),
    notices(dataset.warnings),
    h("div", { class: "columns" },
      section("Columns", hint("The model may use the ticked columns."), table(["Use", "Name", "Type", "#Missing", "Values"], rows)),
      section("Train a model", trainingForm(dataset, chosen))),
  ];
}
