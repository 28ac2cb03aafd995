// Changing a card's ranges and groups, and fitting its points again.

import { get, post, send } from "../api.js";
import { actions, columns, fillWith, h, hint, section, stack } from "../dom.js";
import { modelName, signed } from "../format.js";
import { button, datasetSelect, errorBox, fields, form, goAfter, input, select, tick } from "../forms.js";
import { submitRefit } from "./refit.js";

const INPUT_TYPES = { number: "number", date: "date", datetime: "text" };

/** By model: its changes so far, which outlast a look at another tab. */
const drafts = new Map();

/** Calls `change` with the label's control whenever the user changes that. */
function bound(label, change) {
  label.control.oninput = () => change(label.control);
  return label;
}

const pointsOf = ({ points }) => (points ? `${points.map(signed).join(" / ")} points` : "new");
const startOf = ({ when }) => ["from", "over"].find((key) => when[key] !== undefined);

/** The server reads a date from text. An empty field joins the range with the one below. */
function boundaryInput(attribute, type) {
  const key = startOf(attribute);
  const label = `${key === "from" ? "From" : "Over"} (${pointsOf(attribute)})`;
  return bound(
    input(label, "", { type: INPUT_TYPES[type], step: "any", value: attribute.when[key] }),
    ({ value }) => (attribute.when[key] = type === "number" && value !== "" ? Number(value) : value),
  );
}

function rangeControls({ attributes }, type, errors) {
  const list = fields(attributes.filter(startOf).map((attribute) => boundaryInput(attribute, type)));
  const add = () => {
    attributes.push({ when: { from: "" } });
    list.append(boundaryInput(attributes.at(-1), type));
    list.lastChild.control.focus();
  };
  return [list, actions(button("Add a boundary", errors, add))];
}

/** A menu for each level, which moves it to another group. A new column's levels are not known, so one is typed. */
function groupControls({ attributes }, field) {
  if (!field.levels) {
    const { when } = attributes[0];
    return fields(
      bound(input("Level", "", { required: true, value: when.levels[0] }), ({ value }) => (when.levels = [value])),
    );
  }
  if (attributes.every((attribute) => attribute.points)) attributes.push({ when: { levels: [] } });
  const groups = attributes.filter(({ when }) => when.levels);
  const choices = groups.map((group, index) => [index, `Group ${index + 1} (${pointsOf(group)})`]);
  const rank = (level) => field.ranks?.[field.levels.indexOf(level)] ?? 0;
  const move = (level, { when }) => {
    groups.forEach((group) => (group.when.levels = group.when.levels.filter((other) => other !== level)));
    when.levels = [...when.levels, level].sort((one, other) => rank(one) - rank(other));
  };
  const menus = groups.flatMap(({ when }, index) =>
    when.levels.map((level) => bound(select(level, "", choices, index), ({ value }) => move(level, groups[value]))),
  );
  return fields(menus);
}

function titleOf({ column, sum }) {
  const term = ({ column, coefficient }) => `${coefficient === 1 ? "" : `${coefficient} × `}${column}`;
  return column ?? sum.map(term).join(" + ").replaceAll("+ -", "− ");
}

function characteristicEditor(characteristic, { fieldsByName, dropped }, errors) {
  const field = fieldsByName.get(characteristic.column) ?? { type: "number" };
  const controls = INPUT_TYPES[field.type]
    ? rangeControls(characteristic, field.type, errors)
    : groupControls(characteristic, field);
  const own = h("fieldset", { disabled: dropped.has(characteristic) }, controls);
  const drop = bound(tick("Drop this column", { checked: dropped.has(characteristic) }), ({ checked }) => {
    own.disabled = checked;
    dropped[checked ? "add" : "delete"](characteristic);
  });
  return h("fieldset", { class: "line" }, h("legend", {}, titleOf(characteristic)), own, drop);
}

/** Edits the characteristics of one class, or without `label`, of the whole card. */
function cardEditor(label, draft, tableColumns) {
  const { characteristics } = draft.definition.rule.card;
  const own = () => characteristics.filter((characteristic) => characteristic.class === label);
  const errors = errorBox();
  const list = stack(own().map((characteristic) => characteristicEditor(characteristic, draft, errors)));
  const picker = select("Another column", "", []);
  const offer = () => {
    const others = tableColumns().filter(({ name }) => !own().some(({ column }) => column === name));
    fillWith(
      picker.control,
      others.map(({ name }) => h("option", { value: name }, name)),
    );
  };
  const add = () => {
    const { name, type } = tableColumns().find(({ name }) => name === picker.control.value) ?? {};
    if (!name) throw new Error("Choose a table, and then one of its columns.");
    const when = INPUT_TYPES[type] ? { from: "" } : { levels: [] };
    characteristics.push({ class: label, column: name, attributes: [{ when }] });
    if (!draft.fieldsByName.has(name) || !INPUT_TYPES[type]) draft.fieldsByName.set(name, { name, type });
    list.append(characteristicEditor(characteristics.at(-1), draft, errors));
    list.lastChild.querySelector("input").focus();
    offer();
  };
  const element = stack(
    label !== undefined && h("h3", {}, `Card for ${label}`),
    list,
    errors,
    fields(picker, actions(button("Add the column", errors, add))),
  );
  return { element, offer };
}

/** The draft without what the user has dropped or emptied. */
function editedDefinition({ definition, dropped }) {
  const isFilled = (attribute) => attribute.when[startOf(attribute)] !== "" && attribute.when.levels?.length !== 0;
  const characteristics = definition.rule.card.characteristics
    .filter((characteristic) => !dropped.has(characteristic))
    .map((characteristic) => ({ ...characteristic, attributes: characteristic.attributes.filter(isFilled) }));
  return { ...definition, rule: { card: { ...definition.rule.card, characteristics } } };
}

/** The edited card is stored first, so that the lineage shows what was changed by hand. */
async function refit(model, definition, { dataset_id, name }) {
  const isEdited = JSON.stringify(definition) !== JSON.stringify(model.definition);
  const draft = { ...model, definition, name: `${modelName(model).slice(0, 180)} (edited)` };
  const parent = isEdited ? await post("/v1/models", draft) : model;
  try {
    return await submitRefit(model, { dataset_id, name, refit: parent.id });
  } catch (error) {
    if (isEdited && error.code) await send("DELETE", `/v1/models/${parent.id}`);
    throw error;
  }
}

export async function editTab({ model, dataset }) {
  if (!drafts.has(model.id)) {
    const fieldsByName = new Map(model.definition.features.map(({ field }) => [field.name, field]));
    drafts.set(model.id, { definition: structuredClone(model.definition), dropped: new Set(), fieldsByName });
  }
  const [draft, picker] = [drafts.get(model.id), await datasetSelect(dataset)];
  let tableColumns = [];
  const labels = draft.definition.rule.card.output.risk_by_class ? model.classes : [undefined];
  const editors = labels.map((label) => cardEditor(label, draft, () => tableColumns));
  picker.onchange = async () => {
    const chosen = picker.control.value ? await get(`/v1/datasets/${picker.control.value}`) : { columns: [] };
    tableColumns = chosen.columns.filter(
      (column) => column.name !== model.target && !column.constant && column.type !== "text",
    );
    editors.forEach((editor) => editor.offer());
  };
  await picker.onchange();
  const submit = (filled) => goAfter(refit(model, editedDefinition(draft), filled));
  const element = form(
    "Refit",
    submit,
    picker,
    input("Name of the new model", "name", { maxlength: 200, value: model.name }),
  );
  const joining = hint("Empty a boundary to join its range with the one below.");
  const ranges = section("Ranges", joining, stack(editors.map((editor) => editor.element)));
  const fit = stack([...element.children]);
  const about = hint(
    "Points, chances and the cut-off are fitted again, for a new model. This one stays as it is. With no change, that recalibrates the card on the table.",
  );
  fillWith(element, columns(ranges, section("Fit again", about, fit)));
  return element;
}
