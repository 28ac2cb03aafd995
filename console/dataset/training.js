// The form that submits a job. What the user needs chooses the algorithm.

import { create } from "../api.js";
import { breakable, h, hint } from "../dom.js";
import {
  conditions,
  fields,
  form,
  goAfter,
  input,
  more,
  nameInput,
  optionInput,
  optionSelect,
  remember,
  select,
} from "../forms.js";
import { hasClasses, numbersIn, outcomeControls, outcomeRequest, withARole } from "./outcome.js";
import { choicesOf, labelOf } from "../words.js";

const NEEDS = [
  ["risk", "A ranking of risk", "A card of points, with the chance of each outcome."],
  ["errors", "The fewest errors", "Yes-or-no conditions that get the most labels right."],
  ["proof", "The best possible card of a few yes-or-no items", "For two classes, with a proof that none does better."],
  ["amount", "An amount", "A card that adds up to a number, with an interval."],
  ["survival", "A time to an event", "The risk by some times, from rows that were followed for different times."],
  ["rate", "A rate", "Counts or costs for each unit of exposure, with a relativity for each range."],
];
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
const DIRECTIONS = [
  ["", "Any"],
  ["increasing", "Only rises"],
  ["decreasing", "Only falls"],
];
const CREDIT_SCALE = { points: 600, odds: 20, double: 20 };

const whole = (name, placeholder) => optionInput(name, { type: "number", min: 1, placeholder });
const algorithmOf = ({ need, kind }) => ({ errors: kind, proof: "cpnet" })[need] ?? "additive";
const isCard = (values) => ["additive", "cpnet"].includes(algorithmOf(values));
const hasCutoff = (values) => hasClasses(values) && algorithmOf(values) !== "hypercube";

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

/** `features` are the columns to learn from. */
function request(filled, features) {
  const { need, target, class_weights, engine, boxes, projection, unknown } = filled;
  const number = (field) => filled[field] && Number(filled[field]);
  const directions = features.map((name) => [name, filled[`direction ${name}`]]).filter(([, direction]) => direction);
  return {
    ...outcomeRequest(filled),
    features,
    name: filled.name ?? `Model for ${target}`.slice(0, 200),
    tags: filled.tags && tagsIn(filled.tags),
    algorithm: algorithmOf(filled),
    horizons: filled.horizons && numbersIn(filled.horizons, "horizons"),
    params: {
      max_terms: number("max_terms"),
      max_features: number("max_features"),
      max_boxes: number("max_boxes"),
      growth: need === "proof" ? "exact" : undefined,
      objective: filled.objective,
      monotone: directions.length ? Object.fromEntries(directions) : undefined,
      engine,
      boxes,
      projection,
    },
    decision: filled.decision && { [filled.decision]: number("share") / 100 },
    scaling: filled.scaling && CREDIT_SCALE,
    unknown: unknown === "average" ? undefined : unknown,
    class_weights,
    time_limit_s: number("time_limit_s"),
    evaluation: (filled.folds || filled.bootstrap) && { folds: number("folds"), bootstrap: number("bootstrap") },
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

function modelSettings(only, size, specialValues) {
  const isFor = (algorithm) => (values) => algorithmOf(values) === algorithm;
  return [
    only(({ need }) => need === "errors", select("Kind of model", "kind", KINDS)),
    only(isCard, size, specialValues),
    only(isFor("hyperplane"), whole("max_features", "all"), optionSelect("engine", "Fast")),
    only(
      isFor("hypercube"),
      whole("max_boxes", "12"),
      optionSelect("boxes", "Tight ranges"),
      optionSelect("projection", "The columns"),
    ),
    select(labelOf("unknown"), "unknown", choicesOf("unknown")),
  ];
}

function decisionSettings(only) {
  const hasAim = (values) => hasCutoff(values) && values.decision;
  const scales = [
    ["", "Plain points"],
    ["credit", "600 at 20 to 1, doubling every 20"],
  ];
  const classWeights = [
    ["", "By their rows"],
    ["balanced", "Equally"],
  ];
  return [
    only(hasCutoff, select(labelOf("decision"), "decision", AIMS)),
    only(
      hasAim,
      input("That share, in percent", "share", { type: "number", min: 0, max: 100, step: "any", required: true }),
    ),
    only(
      (values) => hasCutoff(values) && isCard(values) && values.need !== "proof",
      select(labelOf("scaling"), "scaling", scales),
    ),
    only(
      (values) => hasClasses(values) && !hasAim(values),
      select(labelOf("class_weights"), "class_weights", classWeights),
    ),
  ];
}

const jobSettings = () => [
  select(labelOf("evaluation"), "folds", [
    ["5", "5 folds"],
    ["10", "10 folds"],
    ["", "No"],
  ]),
  select(labelOf("bootstrap"), "bootstrap", [
    ["", "No"],
    ["200", "200 resamples"],
  ]),
  optionInput("time_limit_s", { type: "number", min: 0.1, step: "any", placeholder: "60" }),
  input("Tags", "tags", { placeholder: "team:risk" }),
];

function directionSettings(dataset, only) {
  const hasOrder = (column) => !column.constant && ["number", "date", "datetime"].includes(column.type);
  const control = ({ name }) => {
    const label = select(`Direction of ${name}`, `direction ${name}`, DIRECTIONS);
    label.firstChild.replaceWith(h("span", {}, breakable(name)));
    return only((values) => isCard(values) && !withARole(values).includes(name), label);
  };
  const about = hint("As a column's value rises, what may the risk, the amount or the rate do?");
  return more(labelOf("monotone"), about, fields(dataset.columns.filter(hasOrder).map(control)));
}

/** `tickedNames` gives the columns that the model may use. */
export function trainingForm(dataset, tickedNames) {
  const { only, apply } = conditions();
  const [outcome, size] = [outcomeControls(dataset, only), whole("max_terms", "8")];
  const directions = directionSettings(dataset, only);
  const submit = (filled) => {
    const features = tickedNames().filter((name) => !withARole(filled).includes(name));
    if (!features.length) throw new Error("Tick a column under “Use” to learn from.");
    const submitted = create("/v1/jobs", { dataset_id: dataset.id, ...request(filled, features) });
    return goAfter(submitted.then((job) => `jobs/${job.id}`));
  };
  const objectives = [
    ["log_loss", "Ranking the risk"],
    ["errors", "The fewest errors"],
  ];
  const element = form(
    "Train",
    submit,
    needs(),
    outcome.main,
    only(({ need }) => need === "survival", optionInput("horizons", { placeholder: "round ones, or such as 1, 5" })),
    only(({ need }) => need === "proof", select("Best at", "objective", objectives)),
    nameInput("Name of the model", { placeholder: "optional" }),
    more(
      "More settings",
      fields(modelSettings(only, size, outcome.specialValues), outcome.more, decisionSettings(only), jobSettings()),
    ),
    directions,
  );
  remember(`training-${dataset.id}`, element, (values) => {
    apply(values);
    directions.hidden = !directions.querySelector("select:enabled");
    size.control.placeholder = values.need === "proof" ? "5" : "8";
  });
  return element;
}
