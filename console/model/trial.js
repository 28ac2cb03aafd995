// A form that predicts one row and shows why.

import { post } from "../api.js";
import { figures, fillWith, h, hint, notices, section, styled, table } from "../dom.js";
import { exact, percent, signed } from "../format.js";
import { fields, form, input, select } from "../forms.js";

const MOST_CHOICES = 200;
const MOST_CHANCES = 12;

function field({ field, range }, index, example, words = {}) {
  const label = `${words.text ?? field.name}${words.unit ? ` (${words.unit})` : ""}`;
  const value = example?.[field.name] ?? "";
  if (field.levels?.length <= MOST_CHOICES)
    return select(
      label,
      index,
      [["", "(missing)"], ...field.levels.map((level) => [level, words.levels?.[level] ?? level])],
      value,
    );
  if (field.type === "number")
    return input(label, index, {
      type: "number",
      step: "any",
      value,
      placeholder: range?.map(exact).join(" to "),
    });
  return input(label, index, { type: field.type === "date" ? "date" : "text", value });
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
  // With two classes a rule prints its chances, and these are those.
  const isPrinted = model.positive_class != null && !model.definition.rule.boxes;
  const chance = (name) => [
    `Chance of ${name}`,
    isPrinted ? `${exact(100 * probabilities[name])}%` : percent(probabilities[name]),
  ];
  const likeliest = model.classes.toSorted((one, other) => probabilities[other] - probabilities[one]);
  return [
    [model.target, label],
    ...(model.positive_class == null ? likeliest.slice(0, MOST_CHANCES) : [model.positive_class]).map(chance),
  ];
}

/** A card's lines, from its starting points to the total. All the figures are the server's. */
function cardLines({ classes, definition }, { reasons, label, score, value, interval }) {
  const { start, output } = definition.rule.card;
  const base = start[start.length > 1 ? classes.indexOf(label) : 0];
  const isAtALimit = interval && [output.amount.least, output.amount.most].includes(value);
  const rows = [
    ["Every row starts with", exact(base)],
    ...reasons.map(({ text, points }) => [text, signed(points)]),
    [isAtALimit ? "Total, kept within the model's limits" : "Total", exact(interval ? value : score)],
  ];
  return styled("totalled", table(["Because", "#Adds"], rows));
}

function otherLines({ reasons }) {
  const row = (reason) => [reason.text, reason.points == null ? exact(reason.distance) : signed(reason.points)];
  return reasons.length > 0 && table(["Because", reasons[0].points == null ? "#Distance" : "#Adds"], reasons.map(row));
}

function answer(model, prediction) {
  return [
    h("h3", {}, "Prediction"),
    figures([...outcomes(model, prediction), prediction.grade && ["Grade", prediction.grade]]),
    hint(grounds(model, prediction)),
    model.definition.rule.card ? cardLines(model, prediction) : otherLines(prediction),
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
    const { predictions } = await post(`/v1/models/${model.id}/predict?explain=true&drift=false`, { rows: [row] });
    if (edits === before) fillWith(result, answer(model, predictions[0]));
  };
  const element = form(
    "Predict",
    submit,
    fields(
      features.map((feature, index) => field(feature, index, example, model.definition.labels?.[feature.field.name])),
    ),
    hint("An empty field is a missing value. A row that is tried here does not count toward drift."),
  );
  element.oninput = () => {
    edits += 1;
    fillWith(result);
  };
  return section("Try a row", element, result);
}
