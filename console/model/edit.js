// Changing a card's table, and fitting its points again.

import { create, find, post } from "../api.js";
import { actions, columns, fillWith, h, hint, section, stack, styled } from "../dom.js";
import { button, errorBox, fields, goAfter, nameInput, select } from "../forms.js";
import { datasetPicker } from "../pickers.js";
import { characteristicEditor, titleOf } from "./ranges.js";

/** By model: its changes so far. They outlast a look at another tab, and end with the refit. */
const drafts = new Map();

function draftOf({ id, definition }) {
  const fieldsByName = new Map(definition.features.map(({ field }) => [field.name, field]));
  if (!drafts.has(id))
    drafts.set(id, { characteristics: structuredClone(definition.rule.card.characteristics), fieldsByName });
  return drafts.get(id);
}

/** A table as a job takes it: without points, and without what is dropped or empty. */
function tableOf(characteristics) {
  const listed = (attributes) =>
    attributes.filter(({ when }) => when.levels?.length !== 0).map(({ when }) => ({ when }));
  const kept = characteristics.filter((own) => !own.isDropped);
  return kept.map(({ class: label, column, sum, attributes }) => ({
    class: label,
    column,
    sum,
    attributes: listed(attributes),
  }));
}

/** What a request's setting by column says of these columns. */
const settingsFor = (byColumn = {}, names) =>
  Object.fromEntries(Object.entries(byColumn).filter(([name]) => names.includes(name)));

/** A new column starts with the ranges or groups in which it alone tells the most. */
async function screenedAttributes({ request }, dataset, name) {
  const { target, task, positive_class, duration_column, exposure_column, start_column, end_column } = request;
  const codes = Array.isArray(request.special_values)
    ? request.special_values
    : settingsFor(request.special_values, [name]);
  const outcome = { target, task, positive_class, duration_column, exposure_column, start_column, end_column };
  const screened = await post(`/v1/datasets/${dataset.id}/screen`, {
    ...outcome,
    features: [name],
    special_values: codes,
    ordered: settingsFor(request.ordered, [name]),
  });
  return screened.columns[0].bins.filter(({ when }) => when && when !== "unknown").map(({ when }) => ({ when }));
}

/** Edits the characteristics of one class, or without `label`, of the whole card. `chosen` gives the table. */
function cardEditor(model, label, chosen) {
  const { characteristics, fieldsByName } = draftOf(model);
  const isOwn = (characteristic) => characteristic.class === label;
  const originals = model.definition.rule.card.characteristics.filter(isOwn);
  const editor = (characteristic) => {
    const original = originals.find((own) => titleOf(own) === titleOf(characteristic));
    return characteristicEditor(
      characteristic,
      original,
      fieldsByName.get(characteristic.column) ?? { type: "number" },
    );
  };
  const [list, errors, picker] = [
    stack(characteristics.filter(isOwn).map(editor)),
    errorBox(),
    select("Another column", null, []),
  ];
  const { target, weight_column, duration_column, exposure_column, start_column, end_column } = model.request;
  const offer = () => {
    const taken = [
      target,
      weight_column,
      duration_column,
      exposure_column,
      start_column,
      end_column,
      ...characteristics.filter(isOwn).map((own) => own.column),
    ];
    const others = (chosen()?.columns ?? []).filter(
      (own) => !taken.includes(own.name) && !own.constant && own.type !== "text",
    );
    fillWith(
      picker.control,
      others.map(({ name }) => h("option", { value: name }, name)),
    );
  };
  const add = async () => {
    const { name, type } = chosen()?.columns.find((own) => own.name === picker.control.value) ?? {};
    if (!name) throw new Error("Choose a table, and then one of its other columns.");
    characteristics.push({ class: label, column: name, attributes: await screenedAttributes(model, chosen(), name) });
    if (!fieldsByName.has(name)) fieldsByName.set(name, { name, type });
    list.append(editor(characteristics.at(-1)));
    list.lastChild.querySelector("input, select").focus();
    offer();
  };
  offer();
  const title = label !== undefined && h("h3", {}, `Card for ${label}`);
  return { element: stack(title, list, errors, fields(picker, actions(button("Add the column", errors, add)))), offer };
}

/** It is tested as the model was, as far as a refit can be. Resolves to the job's page. */
async function refit(model, dataset, name) {
  const [edited, before] = [draftOf(model), model.definition.rule.card].map((own) => tableOf(own.characteristics));
  if (!edited.length) throw new Error("Every column is dropped. Keep at least one.");
  const scheme = { ...model.request.evaluation, bootstrap: undefined };
  const isTested =
    scheme.folds || scheme.holdout || (scheme.dataset_id && (await find(`/v1/datasets/${scheme.dataset_id}`)));
  const job = await create("/v1/jobs", {
    dataset_id: dataset.id,
    target: model.target,
    refit: model.id,
    characteristics: JSON.stringify(edited) === JSON.stringify(before) ? undefined : edited,
    ordered: settingsFor(
      model.request.ordered,
      edited.map(({ column }) => column),
    ),
    evaluation: isTested ? scheme : undefined,
    name: name || undefined,
    tags: model.tags,
  });
  drafts.delete(model.id);
  return `jobs/${job.id}`;
}

/** No form is used, so that Enter in a field starts nothing. */
export async function editTab({ model, dataset }, { reload }) {
  const picker = await datasetPicker([model.target], dataset);
  const labels = model.definition.rule.card.output.risk_by_class ? model.classes : [undefined];
  const editors = labels.map((label) => cardEditor(model, label, picker.chosen));
  picker.onchange = () => editors.forEach((editor) => editor.offer());
  const [name, errors] = [nameInput("Name of the new model", { value: model.name }), errorBox()];
  const submit = () => {
    const isValid = [...page.querySelectorAll("input, select")].every((control) => control.reportValidity());
    return isValid && goAfter(refit(model, picker.chosen(), name.control.value.trim()));
  };
  const undo = () => {
    drafts.delete(model.id);
    reload();
  };
  const explained = hint(
    "The points are this model's. A row that you change is marked new, and the refit gives all rows new points.",
  );
  const about = hint("Points, chances and the cut-off are fitted again, for a new model. This one stays as it is.");
  const fit = stack(
    picker,
    name,
    errors,
    actions(button("Refit", errors, submit, {}), button("Undo all changes", errors, undo)),
  );
  const page = columns(
    section("Ranges", explained, stack(editors.map((editor) => editor.element))),
    styled("pinned", section("Fit again", about, styled("tight", fit))),
  );
  return page;
}
