// Menus of stored tables and models. Each offers those of the newest hundred that suit, and guesses none.

import { newest } from "./api.js";
import { counted, datasetName, modelName, shortId, when } from "./format.js";
import { select } from "./forms.js";

/** A label whose `chosen()` gives the item. `first` is offered first, and is chosen at the start. */
function picker(label, name, first, others, describe, prompt) {
  const items = [...(first ? [first] : []), ...others.filter((other) => other.id !== first?.id)];
  const options = items.map((item) => [item.id, describe(item)]);
  const element = select(label, name, first ? options : [["", prompt], ...options]);
  element.control.required = true;
  return Object.assign(element, { chosen: () => items.find(({ id }) => id === element.control.value) });
}

/** Of the tables that have these columns. */
export async function datasetPicker(columns, first) {
  const suits = (dataset) => {
    const names = new Set(dataset.columns.map(({ name }) => name.toLowerCase()));
    return columns.every((name) => names.has(name.toLowerCase()));
  };
  const describe = (dataset) =>
    `${datasetName(dataset)} · ${counted(dataset.rows, "row")} · ${when(dataset.created_at)}`;
  const datasets = (await newest("datasets")).filter(suits);
  const prompt = datasets.length ? "Choose a table" : "Upload a table with the model's columns first";
  return picker("Table", "dataset_id", first, datasets, describe, prompt);
}

export const columnsOf = (model) => model.features.map(({ name }) => name);

/** The other models of the same target. */
export const rivalsOf = async (model) =>
  (await newest("models", { target: model.target })).filter(({ id }) => id !== model.id);

export function modelPicker(label, name, models, first) {
  const describe = (model) => `${modelName(model)} · ${model.algorithm} · ${shortId(model.id)}`;
  return picker(label, name, first, models, describe, "Choose a model");
}
