// A model's leading figures.

import { post } from "../api.js";
import { figures, hint, section } from "../dom.js";
import { count, fixed, percent, short } from "../format.js";

const METHODS = { folds: "by cross-validation", holdout: "held out of training", dataset: "of another table" };

/** The model's own figures, on unseen rows if it has any. Null if an edit or an adjustment dropped them. */
export function ownFigures({ metrics }) {
  if (!metrics) return null;
  const { train, evaluation } = metrics;
  if (evaluation)
    return {
      title: "On unseen rows",
      score: evaluation,
      basis: `On ${count(evaluation.rows)} rows ${METHODS[evaluation.method]}.`,
    };
  const earlier = metrics.parent_evaluation;
  const parent = earlier
    ? ` On unseen rows, the model that chose its ranges had: ${headlines(earlier)[0].join(" ")}.`
    : "";
  return {
    title: "On training rows",
    score: train,
    basis: `On the ${count(train.rows)} training rows, so these figures flatter the model.${parent}`,
  };
}

/** Its figures on a table, which must have outcomes. */
export async function evaluate(model, request) {
  const score = await post(`/v1/models/${model.id}/evaluate`, request);
  if (["confusion", "r2", "by_horizon", "deviance"].some((figure) => figure in score)) return score;
  throw new Error(`No row of that table has a value in ${model.target}.`);
}

/** The most telling first. */
export function headlines(score) {
  if (score.by_horizon)
    return [
      ["Harrell's C", fixed(score.concordance)],
      ...score.by_horizon.map(({ horizon, auc }) => [`AUC by ${horizon}`, fixed(auc)]),
      ["Events", count(score.events)],
    ];
  if ("deviance" in score)
    return [
      ["Deviance explained", percent(score.deviance_explained)],
      ["Observed / expected", fixed(score.observed_to_expected)],
      ["Exposure", count(Math.round(score.exposure))],
    ];
  if (!score.confusion)
    return [
      ["R²", fixed(score.r2)],
      ["MAE", short(score.mae)],
      ["RMSE", short(score.rmse)],
      ["In the interval", percent(score.coverage)],
    ];
  const screening =
    "sensitivity" in score
      ? [
          ["Sensitivity", percent(score.sensitivity)],
          ["Specificity", percent(score.specificity)],
        ]
      : [["Balanced", percent(score.balanced_accuracy)]];
  return [
    ["AUC", fixed(score.score_auc ?? score.auc)],
    ["Accuracy", percent(score.accuracy)],
    ...screening,
    ["Log-loss", fixed(score.log_loss)],
  ];
}

export function summarySection(model) {
  const own = ownFigures(model);
  const change = model.definition.basis === "edited" ? "edited" : "adjusted";
  if (!own) return section("Figures", hint(`The model was ${change} after training, so it has none of its own.`));
  return section(own.title, figures(headlines(own.score)), hint(own.basis));
}
