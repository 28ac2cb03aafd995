// Two models side by side, and their figures on the same rows.

import { find, query } from "../api.js";
import { fillWith, h, halves, hint, link, notices, section, table } from "../dom.js";
import { evaluate, headlines, ownFigures } from "./headlines.js";
import { count, datasetName, modelName, short, shortId } from "../format.js";
import { fields, form } from "../forms.js";
import { columnsOf, datasetPicker, modelPicker, rivalsOf } from "../pickers.js";
import { printedRules } from "./rules.js";
import { labelOf } from "../words.js";

const DIFFERENCES = {
  score_auc: "AUC",
  accuracy: "Accuracy",
  log_loss: "Log-loss",
  brier: "Brier score",
  mae: "MAE",
  mse: "Mean squared error",
  concordance: "Harrell's C",
  deviance: "Deviance",
};
const HIGHER_IS_BETTER = ["score_auc", "accuracy", "concordance"];

function beside(own, other) {
  const others = new Map(headlines(other));
  return table(
    ["Figure", "#This model", "#The other"],
    headlines(own).map(([name, value]) => [name, value, others.get(name) ?? "–"]),
  );
}

function verdicts(differences) {
  const row = ([figure, { value, interval }]) => {
    const isClear = interval && (interval[0] > 0 || interval[1] < 0);
    const better = value > 0 === HIGHER_IS_BETTER.includes(figure) ? "This model" : "The other";
    return [
      h("span", { class: "unbroken" }, DIFFERENCES[figure]),
      [
        short(value),
        interval && h("span", { class: "hint below" }, interval.map((end) => Number(end.toPrecision(2))).join(" to ")),
      ],
      isClear ? better : "Too close to tell",
    ];
  };
  return table(["Figure", "#Difference, with its 95% interval", "Better"], Object.entries(differences).map(row));
}

function separately(model, other) {
  const [own, its] = [model, other].map(ownFigures);
  if (!own || !its) return null;
  return [
    beside(own.score, its.score),
    hint(`This model: ${own.basis} The other: ${its.basis} Only figures on the same rows tell which is better.`),
  ];
}

async function card(title, model) {
  return section(
    title,
    hint(link(`models/${model.id}`, modelName(model)), ` · ${model.algorithm} · ${shortId(model.id)}`),
    await printedRules(model),
  );
}

/** A file that was edited and then refitted has no figures, so the model to compare with is the one that it came from. */
async function ancestor(model) {
  const parent = model.parent_id && (await find(`/v1/models/${model.parent_id}`));
  return parent?.definition.basis === "edited" && parent.parent_id ? find(`/v1/models/${parent.parent_id}`) : parent;
}

export async function compareTab({ model, dataset }, place) {
  const rivals = await rivalsOf(model);
  const other =
    (await (place.query.with ? find(`/v1/models/${encodeURIComponent(place.query.with)}`) : ancestor(model))) ??
    rivals[0];
  if (!other) return section("Compare", hint(`No other model predicts ${model.target}. Train one, or edit this one.`));
  const picker = modelPicker(labelOf("against"), "against", rivals, other);
  const [result, cards] = [
    h("div", { role: "status" }, separately(model, other)),
    halves(await card("This model", model), await card("The other", other)),
  ];
  picker.onchange = async () => {
    const chosen = picker.chosen();
    history.replaceState(null, "", `#/models/${model.id}/compare?${query({ with: chosen.id })}`);
    fillWith(result, separately(model, chosen));
    const shown = await card("The other", chosen);
    if (picker.control.value === chosen.id) cards.lastChild.replaceWith(shown);
  };
  const compare = async (request) => {
    const name = datasetName(tablePicker.chosen());
    fillWith(result);
    const own = await evaluate(model, request);
    const isFlattered = own.is_training_data || own.against.is_training_data;
    const basis = hint(
      `On the same ${count(own.rows)} rows of ${name}.`,
      isFlattered && " They flatter a model that was trained on them.",
    );
    fillWith(result, halves(beside(own, own.against), verdicts(own.against.differences)), basis, notices(own.warnings));
  };
  const tablePicker = await datasetPicker([model.target, ...columnsOf(model)], dataset);
  tablePicker.onchange = () => fillWith(result);
  return [section("Compare", form("Compare on this table", compare, fields(picker, tablePicker)), result), cards];
}
