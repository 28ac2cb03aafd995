// Changing a card's lines, and fitting it again.

import { get, post, send } from "./api.js";
import { actions, columns, fillWith, h, hint, section, stack } from "./dom.js";
import { modelName, spelled } from "./format.js";
import { button, datasetSelect, errorBox, fields, form, goAfter, input, select, tick } from "./forms.js";
import { cardsOf, featuresOf, testOf } from "./lines.js";
import { submitRefit } from "./refit.js";

const SIDES = [
  ["at_least", "is at least"],
  ["below", "is under"],
];
const WAYS = [
  [1, "over"],
  [-1, "under"],
];

/** By model: its changes so far, which outlast a look at another tab. */
const drafts = new Map();

/** The control changes `test` as the user does. */
function bound(label, change) {
  label.control.oninput = () => change(label.control);
  return label;
}

/** The server reads a date from text. */
function amountInput(label, field, test, key) {
  const set = (control) => (test[key] = field.type === "number" || field.ranks ? Number(control.value) : control.value);
  if (field.ranks && key === "threshold") {
    const levels = field.levels
      .map((level, index) => [field.ranks[index], level])
      .sort(([one], [other]) => one - other);
    return bound(select(label, "", levels, Math.ceil(test[key])), set);
  }
  const type = field.ranks ? "number" : ({ number: "number", date: "date" }[field.type] ?? "text");
  const value = typeof test[key] === "number" && type !== "number" ? spelled(field, test[key]) : test[key];
  return bound(input(label, "", { type, step: "any", required: true, value }), set);
}

function levelsInput(field, test) {
  if (!field.levels)
    return bound(
      input("Is", "", { required: true, value: test.levels[0] }),
      (control) => (test.levels = [control.value]),
    );
  const options = field.levels.map((level, index) =>
    h("option", { value: index, selected: test.levels.includes(index) }, level),
  );
  const list = h("select", { multiple: true, required: true, size: Math.min(options.length, 5) }, options);
  return bound(
    h("label", {}, "Is one of", list),
    () => (test.levels = [...list.selectedOptions].map((option) => Number(option.value))),
  );
}

function ladderControls(ladder, field) {
  const number = (label, value, limits) => input(label, "", { type: "number", required: true, value, ...limits });
  const [step, way] = [
    number("For each full", Math.abs(ladder.step), { step: "any", min: 0 }),
    select("Counted", "", WAYS, Math.sign(ladder.step)),
  ];
  const setStep = () => (ladder.step = step.control.value * way.control.value);
  const rungs = bound(
    number("Most times", ladder.rungs, { min: 1, max: 100 }),
    (control) => (ladder.rungs = Number(control.value)),
  );
  return [bound(step, setStep), bound(way, setStep), amountInput("From", field, ladder, "from"), rungs];
}

function controls(test, field) {
  const orMissing = () =>
    bound(tick("or is missing", { checked: test.or_missing }), (control) => (test.or_missing = control.checked));
  if (test.rungs) return ladderControls(test, field);
  if (test.type === "one_of") return [levelsInput(field, test), orMissing()];
  if (test.type !== "threshold")
    return hint(test.type === "missing" ? "Is missing." : `Is the special value ${test.value}.`);
  const side = bound(select("Side", "", SIDES, test.comparison), (control) => (test.comparison = control.value));
  return [
    side,
    amountInput("Threshold", test.terms.length > 1 ? { type: "number" } : field, test, "threshold"),
    orMissing(),
  ];
}

/** `dropped` is the set of the lines that the user has dropped. */
function lineEditor(line, fieldOf, dropped) {
  const test = testOf(line);
  const term = ({ feature, coefficient = 1 }) =>
    `${coefficient === 1 ? "" : `${coefficient} × `}${fieldOf(feature).name}`;
  const title = (test.terms ?? [test]).map(term).join(" + ").replaceAll("+ -", "− ");
  const own = h("fieldset", { disabled: dropped.has(line) }, fields(controls(test, fieldOf(featuresOf(test)[0]))));
  const drop = bound(tick("Drop this line", { checked: dropped.has(line) }), ({ checked }) => {
    own.disabled = checked;
    dropped[checked ? "add" : "delete"](line);
  });
  return h("fieldset", { class: "line" }, h("legend", {}, title), own, drop);
}

/** The server looks up a new line's column by its name. */
function newLine(column, isAdditive) {
  const condition =
    column.type === "category"
      ? { type: "one_of", feature: column.name, levels: [] }
      : { type: "threshold", terms: [{ feature: column.name }], comparison: "at_least" };
  return isAdditive ? { test: { condition } } : { condition };
}

function cardEditor(card, { definition, dropped, added }, tableColumns) {
  const fieldOf = (feature) => added.get(feature) ?? definition.features[feature].field;
  const nameOf = (line) => fieldOf(featuresOf(testOf(line))[0]).name;
  const byColumn = card.lines.toSorted((one, other) => nameOf(one).localeCompare(nameOf(other)));
  const [list, errors] = [stack(byColumn.map((line) => lineEditor(line, fieldOf, dropped))), errorBox()];
  const picker = select("Column of a new line", "", []);
  const add = () => {
    const column = tableColumns().find(({ name }) => name === picker.control.value);
    if (!column) throw new Error("Choose a table, and then one of its columns.");
    card.lines.push(newLine(column, definition.rule.additive));
    added.set(column.name, { name: column.name, type: column.type });
    list.append(lineEditor(card.lines.at(-1), fieldOf, dropped));
    list.lastChild.querySelector("input").focus();
  };
  const offer = () =>
    fillWith(
      picker.control,
      tableColumns().map(({ name }) => h("option", { value: name }, name)),
    );
  const element = stack(
    card.title != null && h("h3", {}, `Card for ${card.title}`),
    list,
    errors,
    fields(picker, actions(button("Add a line", errors, add))),
  );
  return { element, offer };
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
  if (!drafts.has(model.id))
    drafts.set(model.id, { definition: structuredClone(model.definition), dropped: new Set(), added: new Map() });
  const [draft, picker] = [drafts.get(model.id), await datasetSelect(dataset)];
  const { definition, dropped } = draft;
  let tableColumns = [];
  const editors = cardsOf(definition).map((card) => cardEditor(card, draft, () => tableColumns));
  picker.onchange = async () => {
    const chosen = picker.control.value ? await get(`/v1/datasets/${picker.control.value}`) : { columns: [] };
    tableColumns = chosen.columns.filter(
      (column) => column.name !== model.target && !column.constant && column.type !== "text",
    );
    editors.forEach((editor) => editor.offer());
  };
  await picker.onchange();
  const submit = (filled) => {
    const kept = JSON.stringify(definition, (_, value) =>
      Array.isArray(value) ? value.filter((item) => !dropped.has(item)) : value,
    );
    return goAfter(refit(model, JSON.parse(kept), filled));
  };
  const element = form(
    "Refit",
    submit,
    picker,
    input("Name of the new model", "name", { maxlength: 200, value: model.name }),
  );
  const [lines, fit] = [section("Lines", stack(editors.map((editor) => editor.element))), stack([...element.children])];
  const about = hint(
    "Points, chances and the cut-off are fitted again, for a new model. This one stays as it is. With no change, that recalibrates the card on the table.",
  );
  fillWith(element, columns(lines, section("Fit again", about, fit)));
  return element;
}
