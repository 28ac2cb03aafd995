// The form that submits a job. What the user needs chooses the algorithm.

import { post } from "../api.js";
import { h } from "../dom.js";
import { fields, form, goAfter, input, more, optionInput, optionSelect, select } from "../forms.js";
import { labelOf } from "../words.js";

const NEEDS = [
  ["risk", "A ranking of risk", "A card of points, with the chance of each outcome."],
  ["errors", "The fewest errors", "Yes-or-no conditions that get the most labels right."],
  ["proof", "The best possible card of a few yes-or-no items", "For two classes, with a proof that none does better."],
  ["amount", "An amount", "A card that adds up to a number, with an interval."],
  ["survival", "A time to an event", "The risk by some times, from rows that were followed for different times."],
  ["rate", "A rate", "Counts or costs for each unit of exposure, with a relativity for each range."],
];
const TASKS = { amount: "regression", survival: "survival", rate: "rate" };
const KINDS = [
  ["cpnet", "Scorecard (CPNet)"],
  ["hyperplane", "One hyperplane"],
  ["hypercube", "Boxes"],
];
const AIMS = [
  ["", "Fewest errors"],
  ["min_sensitivity", "Find this share of the positive rows"],
  ["min_specificity", "Clear this share of the negative rows"],
  ["max_positive_rate", "Flag at most this share of all rows"],
  ["min_probability", "Flag from this risk up"],
];
const CREDIT_SCALE = { points: 600, odds: 20, double: 20 };

const whole = (name, placeholder) => optionInput(name, { type: "number", min: 1, placeholder });
const algorithmOf = ({ need, kind }) => ({ errors: kind, proof: "cpnet" })[need] ?? "additive";
const isCard = (values) => ["additive", "cpnet"].includes(algorithmOf(values));
const hasClasses = ({ need }) => !TASKS[need];
const hasCutoff = (values) => hasClasses(values) && algorithmOf(values) !== "hypercube";

function numbersIn(text, field) {
  const numbers = text
    .split(/[\s,;]+/)
    .filter(Boolean)
    .map(Number);
  if (!numbers.every(Number.isFinite)) throw new Error(`${field}: write numbers, with commas between them.`);
  return numbers;
}

function tagsIn(text) {
  const pair = (tag) => {
    const [, key, value] = tag.match(/^\s*([^:]+?)\s*:\s*(.*?)\s*$/) ?? [];
    if (!key) throw new Error("Tags: write each as key:value, with commas between them.");
    return [key, value];
  };
  return Object.fromEntries(
    text
      .split(",")
      .filter((tag) => tag.trim())
      .map(pair),
  );
}

function request(filled) {
  const { need, target, name, positive_class, class_weights, engine, boxes, projection } = filled;
  const number = (field) => filled[field] && Number(filled[field]);
  return {
    target,
    name,
    tags: filled.tags && tagsIn(filled.tags),
    algorithm: algorithmOf(filled),
    task: TASKS[need],
    // A date is where the time ends.
    ...(filled.start_column
      ? { start_column: filled.start_column, end_column: filled.duration_column ?? filled.exposure_column }
      : { duration_column: filled.duration_column, exposure_column: filled.exposure_column }),
    horizons: filled.horizons && numbersIn(filled.horizons, "horizons"),
    params: {
      max_terms: number("max_terms"),
      max_features: number("max_features"),
      max_boxes: number("max_boxes"),
      growth: need === "proof" ? "exact" : undefined,
      objective: filled.objective,
      engine,
      boxes,
      projection,
    },
    special_values: filled.special_values && numbersIn(filled.special_values, "special_values"),
    decision: filled.decision && { [filled.decision]: number("share") / 100 },
    scaling: filled.scaling && CREDIT_SCALE,
    positive_class,
    class_weights,
    time_limit_s: number("time_limit_s"),
    evaluation: filled.folds && { folds: number("folds") },
  };
}

function needs() {
  const choice = ([value, title, about], index) =>
    h(
      "label",
      { class: "choice" },
      h("input", { type: "radio", name: "need", value, checked: index === 0 }),
      h("strong", {}, title),
      h("span", {}, about),
    );
  return h("fieldset", {}, h("legend", {}, "What do you need?"), NEEDS.map(choice));
}

/** The form's values are kept for this tab, so that going back finds them. */
function keep(key, element, boxes) {
  const controls = [...element.elements].filter((control) => control.name);
  const kept = JSON.parse(sessionStorage.getItem(key));
  for (const { name } of kept ? controls : []) element.elements[name].value = kept.values[name] ?? "";
  kept?.ticked.forEach((isTicked, index) => (boxes[index].checked = isTicked));
  const values = () => Object.fromEntries(controls.map(({ name }) => [name, element.elements[name].value]));
  const note = () =>
    sessionStorage.setItem(key, JSON.stringify({ values: values(), ticked: boxes.map((box) => box.checked) }));
  for (const watched of [element, ...boxes]) watched.addEventListener("input", note);
  element.querySelector("details").open = Boolean(kept);
  return values;
}

/** `boxes` has a checkbox for each of the table's columns. */
export function trainingForm(dataset, boxes) {
  const names = dataset.columns.map((column) => [column.name, column.name]);
  const conditions = new Map();
  const only = (applies, ...labels) => labels.map((label) => (conditions.set(label, applies), label));
  const isDate = (name) => dataset.columns.some((column) => column.name === name && column.type.startsWith("date"));
  const times = names.filter(([name], index) => isDate(name) || dataset.columns[index].type === "number");
  const timeOf = (values) => ({ survival: values.duration_column, rate: values.exposure_column })[values.need];
  const columnSelect = (name, unset, choices) => select(labelOf(name), name, [["", unset], ...choices]);
  const size = whole("max_terms", "8");
  const submit = (filled) => {
    const withARole = [filled.target, timeOf(filled), filled.start_column];
    const features = dataset.columns
      .filter((column, index) => boxes[index].checked && !withARole.includes(column.name))
      .map((column) => column.name);
    return goAfter(
      post("/v1/jobs", { dataset_id: dataset.id, features, ...request(filled) }).then((job) => `jobs/${job.id}`),
    );
  };
  const element = form(
    "Train",
    submit,
    needs(),
    select(labelOf("target"), "target", names, names.at(-1)[0]),
    only(
      ({ need }) => need === "survival",
      columnSelect("duration_column", "Choose a column", times),
      optionInput("horizons", { placeholder: "round ones, or such as 1, 5" }),
    ),
    only(({ need }) => need === "rate", columnSelect("exposure_column", "Each row is one unit", times)),
    only(
      (values) => isDate(timeOf(values)),
      columnSelect(
        "start_column",
        "Choose a column",
        times.filter(([name]) => isDate(name)),
      ),
    ),
    only(
      ({ need }) => need === "proof",
      select("Best at", "objective", [
        ["log_loss", "Ranking the risk"],
        ["errors", "The fewest errors"],
      ]),
    ),
    input("Name of the model", "name", { maxlength: 200, placeholder: "optional" }),
    more(
      "More settings",
      fields(
        only((values) => values.need === "errors", select("Kind of model", "kind", KINDS)),
        only(isCard, size, optionInput("special_values", { placeholder: "-7, -8" })),
        only(
          (values) => algorithmOf(values) === "hyperplane",
          whole("max_features", "all"),
          optionSelect("engine", "Fast"),
        ),
        only(
          (values) => algorithmOf(values) === "hypercube",
          whole("max_boxes", "12"),
          optionSelect("boxes", "Tight ranges"),
          optionSelect("projection", "The columns"),
        ),
        only(hasCutoff, select(labelOf("decision"), "decision", AIMS)),
        only(
          (values) => hasCutoff(values) && values.decision,
          input("That share, in percent", "share", { type: "number", min: 0, max: 100, step: "any", required: true }),
        ),
        only(
          (values) => hasCutoff(values) && isCard(values) && values.need !== "proof",
          select(labelOf("scaling"), "scaling", [
            ["", "Plain points"],
            ["credit", "600 at 20 to 1, doubling every 20"],
          ]),
        ),
        only(
          (values) => hasClasses(values) || values.need === "survival",
          optionInput("positive_class", { placeholder: "automatic" }),
        ),
        only(
          (values) => hasClasses(values) && !(hasCutoff(values) && values.decision),
          select(labelOf("class_weights"), "class_weights", [
            ["", "By their rows"],
            ["balanced", "Equally"],
          ]),
        ),
        select(labelOf("evaluation"), "folds", [
          ["5", "5 folds"],
          ["10", "10 folds"],
          ["", "No"],
        ]),
        optionInput("time_limit_s", { type: "number", min: 0.1, step: "any", placeholder: "60" }),
        input("Tags", "tags", { placeholder: "team:risk" }),
      ),
    ),
  );
  const values = keep(`training-${dataset.id}`, element, boxes);
  const adapt = () => {
    conditions.forEach((applies, label) => (label.hidden = label.control.disabled = !applies(values())));
    size.control.placeholder = values().need === "proof" ? "5" : "8";
  };
  element.addEventListener("input", adapt);
  adapt();
  return element;
}
