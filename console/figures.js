// How good a model is, and what each term buys.

import { chart, dot, legend, line, percentAxis } from "./chart.js";
import { count, figures, h, hint, percent, section, short, table } from "./dom.js";

const METHODS = { folds: "by cross-validation", holdout: "held out of training", dataset: "of another table" };

export function figuresSection(model) {
  if (!model.metrics) return section("Figures", hint("The model was edited after training, so it has none of its own."));
  const { train, evaluation } = model.metrics;
  const score = evaluation ?? train;
  const basis = evaluation
    ? `On ${count(score.rows)} rows ${METHODS[evaluation.method]}.`
    : `On the ${count(score.rows)} training rows, so these figures flatter the model.`;
  const title = evaluation ? "On unseen rows" : "On training rows";
  if (!score.confusion) {
    const errors = [["R²", score.r2?.toFixed(3) ?? "–"], ["MAE", short(score.mae)], ["RMSE", short(score.rmse)], ["In the interval", percent(score.coverage)]];
    return section(title, figures(errors), hint(basis));
  }
  const confusion = score.confusion.map((predicted, actual) => [model.classes[actual], ...predicted.map(count)]);
  return section(title,
    figures([["Accuracy", percent(score.accuracy)], ["Balanced", percent(score.balanced_accuracy)], ["AUC", score.auc?.toFixed(3) ?? "–"], ["Log-loss", score.log_loss.toFixed(3)]]),
    hint(`${basis} The 95% interval is ${score.accuracy_interval.map(percent).join(" to ")}, and always guessing the commonest class gives ${percent(score.majority_baseline)}.`),
    evaluation && hint(`On its own training rows the model is right for ${percent(train.accuracy)}.`),
    h("h3", {}, "Rows by true and predicted class"),
    table(["Truly", ...model.classes.map((label) => `#Said ${label}`)], confusion));
}

export function sizesSection(model) {
  const sizes = model.metrics?.by_size ?? [];
  if (sizes.length < 2) return null;
  const [name, title] = model.classes.length ? ["accuracy", "accuracy"] : ["r2", "variance explained"];
  const series = [["first", `train_${name}`], ["second", `evaluation_${name}`]].filter(([, figure]) => sizes[0][figure] != null);
  const x = { title: "terms", range: [0, sizes.at(-1).terms], format: (terms) => (Number.isInteger(terms) ? String(terms) : "") };
  const y = percentAxis(title, series.flatMap(([, figure]) => sizes.map((size) => size[figure])));
  const drawn = chart({ label: `The ${title} against the number of terms`, width: 430, height: 230, x, y }, (place) => ({
    above: series.map(([kind, figure]) => {
      const places = sizes.map((size) => place(size.terms, 100 * size[figure]));
      return [line(kind, places), places.map((at, index) => dot(kind, at, sizes[index].chosen ? 5.5 : 2.5))];
    }),
  }));
  return section("What each term buys", drawn, legend("Training rows", series.length > 1 && "Unseen rows"));
}
