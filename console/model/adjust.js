// A new model with the same points: other words, grades, risks, or another policy for the unknown.

import { create } from "../api.js";
import { actions, breakable, columns, fillWith, h, hint, section, stack } from "../dom.js";
import { exact } from "../format.js";
import { attempt, errorBox, fields, goAfter, input, more, nameInput, optionSelect } from "../forms.js";
import { columnsOf, datasetPicker } from "../pickers.js";
import { CONTROLS, labelOf } from "../words.js";

const MOST_LEVELS = 50;

const isFilled = (value) => (typeof value === "object" ? Object.keys(value).length > 0 : Boolean(value));
const withoutBlanks = (entries) => Object.fromEntries(entries.filter(([, value]) => isFilled(value)));
const textInput = (label, value) => input(label, null, { maxlength: 200, value });
const textsIn = (controls) => withoutBlanks(controls.map(([key, { control }]) => [key, control.value.trim()]));

/** Each editor has an `element`, and gives what it holds as `value()`. */
function labelEditor({ field }, label = {}, hasReasons) {
  const titles = [
    ["text", "Shown as"],
    ["unit", "Unit"],
    hasReasons && ["reason", "Wording of its reason"],
    hasReasons && ["reason_code", "Code"],
  ];
  const texts = titles.filter(Boolean).map(([key, title]) => [key, textInput(title, label[key])]);
  const valueInputs = (values, known) => values.map((value) => [value, textInput(value, known?.[value])]);
  const levels = valueInputs(field.levels?.length <= MOST_LEVELS ? field.levels : [], label.levels);
  const codes = valueInputs((field.special_values ?? []).map(String), label.special_values);
  const controlsOf = (pairs) => fields(pairs.map(([, control]) => control));
  const values = levels.length + codes.length > 0 && more("Words for its values", controlsOf([...levels, ...codes]));
  // What has no control here stays as it is.
  const edited = (before = {}, controls) =>
    withoutBlanks(
      Object.entries({ ...before, ...Object.fromEntries(controls.map(([key]) => [key, ""])), ...textsIn(controls) }),
    );
  return {
    element: h("fieldset", { class: "line words" }, h("legend", {}, breakable(field.name)), controlsOf(texts), values),
    value: () =>
      withoutBlanks(
        Object.entries({
          ...edited(label, texts),
          levels: edited(label.levels, levels),
          special_values: edited(label.special_values, codes),
        }),
      ),
  };
}

function labelsEditor({ definition, classes }) {
  const { features, labels = {}, rule } = definition;
  const hasReasons = rule.card && classes.length <= 2;
  const editors = features.map((feature) => [
    feature.field.name,
    labelEditor(feature, labels[feature.field.name], hasReasons),
  ]);
  const about = hint("What the card and a letter call each column. An empty field keeps the table's own name.");
  return {
    element: section(labelOf("labels"), about, stack(editors.map(([, editor]) => editor.element))),
    value: () =>
      withoutBlanks(
        Object.entries({ ...labels, ...Object.fromEntries(editors.map(([name, editor]) => [name, editor.value()])) }),
      ),
  };
}

function gradesEditor({ definition }) {
  const { grades = [], target } = definition;
  const [limit, title, factor] =
    target.type === "rate" ? ["max_rate", "Up to a rate of", 1] : ["max_probability", "Up to a risk of, in %", 100];
  const list = h("div", { class: "stack tight" });
  const addRow = (grade = {}) => {
    const most = input(title, null, {
      type: "number",
      step: "any",
      min: 0,
      value: grade[limit] == null ? null : exact(factor * grade[limit]),
    });
    list.append(fields(textInput(`Grade ${list.children.length + 1}`, grade.name), most));
    return list.lastChild.querySelector("input");
  };
  grades.forEach(addRow);
  const gradeIn = (row) => {
    const [name, most] = [...row.querySelectorAll("input")].map((control) => control.value.trim());
    if (most && !name) throw new Error("Grades: give each a name.");
    return name && { name, [limit]: most ? Number(exact(most / factor)) : undefined, horizon: grades[0]?.horizon };
  };
  const add = h("button", { class: "secondary", onclick: () => addRow().focus() }, "Add a grade");
  const about = hint("From the lowest risk. The last grade takes the rest, so leave its limit empty.");
  return {
    element: section(labelOf("grades"), about, stack(list, actions(add))),
    value: () => [...list.children].map(gradeIn).filter(Boolean),
  };
}

/** `editor.value()`, or undefined while that is what the editor began with. */
function ifChanged(editor) {
  const before = JSON.stringify(editor?.value());
  return () => (JSON.stringify(editor?.value()) === before ? undefined : editor.value());
}

export async function adjustTab({ model, dataset }) {
  const { rule, target, unknown: policy } = model.definition;
  const hasRisk = rule.card && model.classes.length <= 2;
  const [words, grades] = [labelsEditor(model), hasRisk && target.type !== "amount" ? gradesEditor(model) : undefined];
  const [changedLabels, changedGrades] = [ifChanged(words), ifChanged(grades)];
  const unknown = optionSelect("unknown", policy ? `As now: ${CONTROLS.unknown[1][policy]}` : "As now");
  const recalibrate = optionSelect("recalibrate", "No");
  const picker = await datasetPicker([model.target, ...columnsOf(model)]);
  const [name, errors] = [nameInput("Name of the new model", { value: model.name }), errorBox()];
  const needsTable = () => Boolean(recalibrate.control.value || (!dataset && unknown.control.value === "average"));
  const submit = () => {
    const changes = {
      labels: changedLabels(),
      grades: changedGrades(),
      unknown: unknown.control.value || undefined,
      recalibrate: recalibrate.control.value || undefined,
    };
    if (Object.values(changes).every((change) => change === undefined))
      throw new Error("Nothing has been changed yet.");
    if (needsTable() && !picker.control.reportValidity()) return null;
    const request = {
      ...changes,
      name: name.control.value.trim() || undefined,
      positive_class: model.positive_class ?? undefined,
      dataset_id: needsTable() ? picker.control.value : undefined,
    };
    return goAfter(create(`/v1/models/${model.id}/adjust`, request).then(({ id }) => `models/${id}`));
  };
  const make = h("button", { onclick: () => attempt(make, errors, submit) }, "Make the model");
  const outcome = model.positive_class != null && ` Grades and reasons speak of “${model.positive_class}”.`;
  const about = hint(
    "The new model has the same points, and this one stays as it is. Recalibrating fits the risks to a recent table.",
    outcome,
  );
  const settings = h("div", { class: "stack tight" });
  fillWith(settings, unknown, hasRisk && recalibrate, picker, name, errors, actions(make));
  settings.oninput = () => (picker.hidden = !needsTable());
  settings.oninput();
  const page = columns(words.element, stack(grades?.element, section("Make a new model", about, settings)));
  page.oninput = () => (errors.textContent = "");
  return page;
}
