// A table as the server read it, with a tab to train on it, one to screen its columns, and one for its rows.

import { get } from "../api.js";
import { columnsSection } from "./columns.js";
import { deleteButton } from "../dialogs.js";
import { columns, h, heading, hint, link, notices, section, stack, styled, tabBar, tags } from "../dom.js";
import { counted, datasetName } from "../format.js";
import { more } from "../forms.js";
import { sources, uploadForm } from "../pages/upload.js";
import { rowsTab } from "./rows.js";
import { screeningTab } from "./screening.js";
import { trainingForm } from "./training.js";

const DELIMITERS = { ",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes", " ": "spaces" };
const TABS = [
  ["", "Train", trainingTab],
  ["screen", "Screen", screeningTab],
  ["rows", "Rows", rowsTab],
];

function upkeepSection(dataset) {
  const { id } = dataset;
  const work = h(
    "p",
    {},
    link(`models?dataset_id=${id}`, "Its models"),
    " · ",
    link(`jobs?dataset_id=${id}`, "Its jobs"),
  );
  const rereading = more(
    "Read the file again with other options",
    hint("That makes a new table, and leaves this one."),
    uploadForm(sources.get(id) ?? {}),
  );
  const remove = deleteButton(
    { kind: "datasets", id, noun: "table", name: datasetName(dataset) },
    "Its rows are erased. The models that were trained on it stay.",
  );
  return section("This table", stack(work, rereading, remove));
}

function trainingTab(dataset) {
  const { element, tickedNames } = columnsSection(dataset);
  const training = section("Train a model", trainingForm(dataset, tickedNames));
  return [notices(dataset.warnings), styled("narrow-first", columns(training, stack(element, upkeepSection(dataset))))];
}

export async function datasetPage(place) {
  const dataset = await get(`/v1/datasets/${place.id}`);
  const { format, delimiter, encoding, sheet } = dataset.dialect;
  const about = [
    counted(dataset.rows, "row"),
    counted(dataset.columns.length, "column"),
    format.toUpperCase(),
    DELIMITERS[delimiter] ?? delimiter,
    encoding,
    sheet,
  ];
  const shown = TABS.find(([part]) => part === place.part) ?? TABS[0];
  return [
    heading(datasetName(dataset), about.filter(Boolean).join(" · "), tags(dataset.tags)),
    tabBar("Table", `datasets/${dataset.id}`, TABS, shown),
    await shown[2](dataset, place),
  ];
}
