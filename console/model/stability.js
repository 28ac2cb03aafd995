// How much of a model is luck, by its training repeated on resamples.

import { chart, dot, line, padded, percentAxis } from "../chart.js";
import { breakable, figures, h, hint, section } from "../dom.js";
import { count, fixed, percent, short } from "../format.js";

const MOST_COLUMNS = 16;
/** The first of these that a model has is shown. */
const CORRECTED = [
  ["score_auc", "AUC"],
  ["concordance", "Harrell's C"],
  ["auc", "AUC"],
  ["r2", "R²"],
  ["deviance_explained", "Deviance explained"],
];

function choices({ chosen_columns: columns, resamples }, model) {
  const isUsed = (name) => model.features.some((feature) => feature.name === name);
  const row = ({ name, resamples: times }) =>
    h(
      "li",
      {},
      h("span", {}, breakable(name), !isUsed(name) && h("span", { class: "hint" }, " (not in the model)")),
      h("span", {}, h("i", { class: !isUsed(name) && "second", style: `width: ${(100 * times) / resamples}%` })),
      h("b", {}, `${Math.round((100 * times) / resamples)}%`),
    );
  const shown = columns.filter(({ name }, index) => index < MOST_COLUMNS || isUsed(name));
  return [h("h3", {}, "How often a column is chosen"), h("ul", { class: "bars" }, shown.map(row))];
}

function spread(predictions, isRisk) {
  const values = predictions.flatMap(({ predicted, interval }) => [predicted, ...interval]);
  const axis = (title) => (isRisk ? percentAxis(title, values) : { title, range: padded(values, 0), format: short });
  const [x, y] = [axis("by this model"), axis("by the resamples' models")];
  return chart({ label: "How far predictions move between resamples", width: 520, height: 320, x, y }, (place) => {
    const at = (...pair) => place(...pair.map((value) => (isRisk ? 100 * value : value)));
    const mark = ({ predicted, interval }) => [
      line(
        "whisker",
        interval.map((end) => at(predicted, end)),
      ),
      dot("first", at(predicted, predicted), 2.5),
    ];
    return { above: predictions.map(mark) };
  });
}

export function stabilitySections(model) {
  const bootstrap = model.metrics?.bootstrap;
  if (!bootstrap) return null;
  const { corrected, optimism, prediction_change: change, label_change: relabelled } = bootstrap;
  const isRisk = !["amount", "rate"].includes(model.definition.target.type);
  const [figure, title] = CORRECTED.find(([name]) => name in corrected) ?? [];
  const summary = figures([
    figure && [`${title} to expect`, fixed(corrected[figure])],
    figure && ["Optimism", fixed(optimism[figure])],
    ["Same columns", `${count(bootstrap.same_columns)} of ${count(bootstrap.resamples)}`],
  ]);
  const moves = figures([
    [isRisk ? "Its risk moves on average by" : "It moves on average by", isRisk ? percent(change) : short(change)],
    relabelled != null && ["Gets another answer", percent(relabelled)],
  ]);
  return [
    section(
      "Stability",
      summary,
      hint("The whole training was repeated on resamples of its rows."),
      choices(bootstrap, model),
    ),
    section(
      "How far one row moves",
      moves,
      spread(bootstrap.predictions, isRisk),
      hint("Each line holds 95% of the resamples' predictions for one row."),
    ),
  ];
}
