// A form that predicts one row and shows why.

import { post } from "./api.js";
import { figures, form, h, hint, input, notices, percent, present, section, select, table } from "./dom.js";

const MOST_CHOICES = 200;

function field({ field, range }, index, example) {
  const value = example?.[field.name] ?? "";
  if (field.levels?.length <= MOST_CHOICES) return select(field.name, index, [["", "(missing)"], ...field.levels.map((level) => [level, level])], value);
  if (field.type === "number") return input(field.name, index, { type: "number", step: "any", value, placeholder: range?.join(" to ") });
  return input(field.name, index, { type: field.type === "date" ? "date" : "text", value });
}

function answer(model, prediction) {
  const { label, probabilities, value, interval, score, cutoff, reasons } = prediction;
  const reasonRow = (reason) => [h("code", {}, reason.text), reason.points ?? reason.distance];
  return [
    h("h3", {}, "Prediction"),
    figures(interval ? [[model.target, String(value)], ["Interval", interval.join(" to ")]] : [[model.target, label], ["Probability", percent(probabilities[label])]]),
    score != null && hint(`The score is ${score}`, cutoff != null && `, and the cut-off is ${cutoff}`, "."),
    reasons.length > 0 ? table(["Because", reasons[0].points == null ? "#Distance" : "#Points"], reasons.map(reasonRow)) : hint("No condition holds."),
    notices(prediction.warnings),
  ];
}

export function trialSection(model, example) {
  const { features } = model.definition;
  const result = h("div", { role: "status" });
  const submit = async (filled) => {
    result.replaceChildren();
    const cell = (field, text) => (text != null && field.type === "number" ? Number(text) : (text ?? null));
    const row = Object.fromEntries(features.map(({ field }, index) => [field.name, cell(field, filled[index])]));
    const { predictions } = await post(`/v1/models/${model.id}/predict?explain=true`, { rows: [row] });
    result.replaceChildren(...present(answer(model, predictions[0])));
  };
  const fields = h("div", { class: "fields" }, features.map((feature, index) => field(feature, index, example)));
  return section("Try a row", form("Predict", submit, fields, hint("An empty field is a missing value.")), result);
}
