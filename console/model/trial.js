// A form that predicts one row and shows why.

import { post } from "../api.js";
import { figures, fillWith, h, hint, notices, section, table } from "../dom.js";
import { exact, percent, signed } from "../format.js";
import { fields, form, input, select } from "../forms.js";

const MOST_CHOICES = 200;

function field({ field, range }, index, example) {
  const value = example?.[field.name] ?? "";
  if (field.levels?.length <= MOST_CHOICES)
    return select(field.name, index, [["", "(missing)"], ...field.levels.map((level) => [level, level])], value);
  if (field.type === "number")
    return input(field.name, index, {
      type: "number",
      step: "any",
      value,
      placeholder: range?.map(exact).join(" to "),
    });
  return input(field.name, index, { type: field.type === "date" ? "date" : "text", value });
}

/** What decided: the score against its cut-off, or the box. */
function grounds(model, { score, cutoff, reasons }) {
  const { linear, card } = model.definition.rule;
  const side = card?.output.risk?.scaling ? "less" : "more";
  const box = reasons[0]?.code.match(/^B(\d+)\./)?.[1];
  if (box) return `The row lies ${reasons.some((reason) => reason.distance > 0) ? "nearest to" : "in"} box ${box}.`;
  if (linear)
    return `The sum is ${exact(score)}, and ${exact(linear.threshold)} or more predicts ${model.positive_class}.`;
  if (card?.output.survival || card?.output.rate)
    return `The total is ${score}${cutoff == null ? "" : `, and ${cutoff} or more is flagged`}.`;
  if (cutoff != null) return `The score is ${score}, and ${cutoff} or ${side} predicts ${model.positive_class}.`;
  return score != null && `That class has ${score} points.`;
}

function outcomes(model, { label, probabilities, value, interval, risks, flagged }) {
  if (risks)
    return [
      ...risks.map(({ horizon, probability }) => [`Risk by ${horizon}`, `${exact(100 * probability)}%`]),
      flagged != null && ["Flagged", flagged ? "yes" : "no"],
    ];
  if (interval)
    return [
      [model.target, exact(value)],
      ["95% interval", interval.map(exact).join(" to ")],
    ];
  if (value != null) return [[`Rate of ${model.target}`, exact(value)]];
  const shown = model.positive_class ?? label;
  // With two classes a rule prints its chances, and these are those.
  const isPrinted = model.positive_class != null && !model.definition.rule.boxes;
  return [
    [model.target, label],
    [`Chance of ${shown}`, isPrinted ? `${exact(100 * probabilities[shown])}%` : percent(probabilities[shown])],
  ];
}

function answer(model, prediction) {
  const { reasons } = prediction;
  const reasonRow = (reason) => [reason.text, reason.points == null ? exact(reason.distance) : signed(reason.points)];
  return [
    h("h3", {}, "Prediction"),
    figures(outcomes(model, prediction)),
    hint(grounds(model, prediction)),
    reasons.length > 0
      ? table(["Because", reasons[0].points == null ? "#Distance" : "#Adds"], reasons.map(reasonRow))
      : hint("No column adds points."),
    notices(prediction.warnings),
  ];
}

export function trialSection(model, example) {
  const { features } = model.definition;
  const result = h("div", { role: "status" });
  let edits = 0;
  const submit = async (filled) => {
    const before = edits;
    fillWith(result);
    const cell = (field, text) => (text != null && field.type === "number" ? Number(text) : (text ?? null));
    const row = Object.fromEntries(features.map(({ field }, index) => [field.name, cell(field, filled[index])]));
    const { predictions } = await post(`/v1/models/${model.id}/predict?explain=true`, { rows: [row] });
    if (edits === before) fillWith(result, answer(model, predictions[0]));
  };
  const element = form(
    "Predict",
    submit,
    fields(features.map((feature, index) => field(feature, index, example))),
    hint("An empty field is a missing value."),
  );
  element.oninput = () => {
    edits += 1;
    fillWith(result);
  };
  return section("Try a row", element, result);
}
