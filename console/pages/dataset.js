// A table as the server read it, beside the form that trains on it.

import { get } from "../api.js";
import { badge, columns, h, heading, hint, link, notices, section, stack, table, tags } from "../dom.js";
import { count, counted, datasetName } from "../format.js";
import { deleteButton, more } from "../forms.js";
import { trainingForm } from "./training.js";
import { sources, uploadForm } from "./upload.js";

const DELIMITERS = { ",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes", " ": "spaces" };

function contents(column) {
  if (!column.commonest) return column.min == null ? "" : `${column.min} to ${column.max}`;
  const rest = column.levels > column.commonest.length ? `, … (${count(column.levels)} in all)` : "";
  return column.commonest.map((level) => level.value).join(", ") + rest;
}

export async function datasetPage({ id }) {
  const dataset = await get(`/v1/datasets/${id}`);
  const { format, delimiter, encoding, sheet } = dataset.dialect;
  const about = [
    counted(dataset.rows, "row"),
    counted(dataset.columns.length, "column"),
    format.toUpperCase(),
    DELIMITERS[delimiter] ?? delimiter,
    encoding,
    sheet,
  ];
  const boxes = dataset.columns.map((column) => {
    const isUsual = !column.constant && !column.identifier && column.type !== "text";
    return h("input", {
      type: "checkbox",
      checked: isUsual,
      disabled: column.constant,
      "aria-label": `Learn from ${column.name}`,
    });
  });
  const kind = (column) => (column.constant && "constant") || (column.identifier && "identifier") || column.type;
  const rows = dataset.columns.map((column, index) => [
    boxes[index],
    column.name,
    badge("plain", kind(column)),
    count(column.missing),
    contents(column),
  ]);
  const rereading = more(
    "Read the file again with other options",
    hint("That makes a new table, and leaves this one."),
    uploadForm(sources.get(dataset.id) ?? {}),
  );
  const page = columns(
    section("Train a model", trainingForm(dataset, boxes)),
    stack(
      section(
        "Columns",
        hint("The model may use the ticked columns."),
        table(["Use", "Name", "Type", "#Missing?", "Values?"], rows),
      ),
      section(
        "This table",
        stack(
          h(
            "p",
            {},
            link(`models?dataset_id=${dataset.id}`, "Its models"),
            " · ",
            link(`jobs?dataset_id=${dataset.id}`, "Its jobs"),
          ),
          rereading,
          deleteButton(
            "datasets",
            dataset.id,
            "table",
            "Its rows are erased. The models that were trained on it stay.",
          ),
        ),
      ),
    ),
  );
  page.classList.add("narrow-first");
  return [
    heading(datasetName(dataset), about.filter(Boolean).join(" · "), tags(dataset.tags)),
    notices(dataset.warnings),
    page,
  ];
}
