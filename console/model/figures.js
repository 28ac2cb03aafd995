// How good a model is, whether its chances hold, and what each term buys.

import { post } from "../api.js";
import { chart, dot, legend, line, padded, percentAxis, wholeOnly } from "../chart.js";
import { figures, fillWith, h, halves, hint, notices, section, stack, table } from "../dom.js";
import { count, fixed, percent, short } from "../format.js";
import { datasetSelect, form } from "../forms.js";

const METHODS = { folds: "by cross-validation", holdout: "held out of training", dataset: "of another table" };
/** With more classes, only the commonest mistakes are listed. */
const MOST_CROSSED = 4;
const MOST_MISTAKES = 12;
/** By the kind of target: the figure that each size of model has, and its title. */
const SIZE_FIGURES = {
  amount: ["r2", "variance explained"],
  survival: ["concordance", "concordance"],
  rate: ["deviance_explained", "deviance explained"],
};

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

function confusion(classes, counts) {
  if (classes.length <= MOST_CROSSED) {
    const crossed = table(
      ["Truly", ...classes.map((label) => `#Said “${label}”`)],
      counts.map((said, truly) => [classes[truly], ...said.map(count)]),
    );
    crossed.classList.add("even");
    return [h("h3", {}, "Rows by true and predicted class"), crossed];
  }
  const pairs = counts.flatMap((row, truly) => row.map((rows, said) => ({ truly, said, rows })));
  const mistakes = pairs
    .filter(({ truly, said, rows }) => truly !== said && rows > 0)
    .sort((one, other) => other.rows - one.rows);
  const rows = mistakes
    .slice(0, MOST_MISTAKES)
    .map(({ truly, said, rows }) => [classes[truly], classes[said], count(rows)]);
  return rows.length > 0 && [h("h3", {}, "The commonest mistakes"), table(["Truly", "Said", "#Rows"], rows)];
}

function horizons(figures) {
  const row = ({ horizon, predicted, observed, brier }) => [
    String(horizon),
    percent(predicted),
    percent(observed),
    fixed(brier),
  ];
  return table(["By", "#Predicted", "#Kaplan-Meier", "#Brier score?"], figures.map(row));
}

function detailsSection(model, { title, score, basis }) {
  const doubt =
    score.confusion &&
    `The accuracy's 95% interval is ${score.accuracy_interval.map(percent).join(" to ")}, and always guessing the commonest class gives ${percent(score.majority_baseline)}.`;
  const ranking = score.score_auc_interval && ` The AUC's is ${score.score_auc_interval.map(fixed).join(" to ")}.`;
  const concordance =
    score.concordance_interval && `The 95% interval of C is ${score.concordance_interval.map(fixed).join(" to ")}.`;
  return section(
    title,
    figures(headlines(score)),
    hint(basis, " ", doubt, ranking, concordance),
    score.confusion && confusion(model.classes, score.confusion),
    score.by_horizon && horizons(score.by_horizon),
  );
}

/** A time to an event has it at the last horizon. */
function calibrationSection(model, score) {
  const last = score.by_horizon?.at(-1);
  const bands = (last ?? score).calibration ?? [];
  if (!bands.length) return null;
  const isAmount = !model.classes.length && !last;
  const values = bands.flatMap((band) => [band.predicted, ...(band.observed_interval ?? [band.observed])]);
  const axis = (title) => (isAmount ? { title, range: padded(values, 0), format: short } : percentAxis(title, values));
  const [x, y] = [axis("predicted"), axis("observed")];
  const drawn = chart({ label: "Observed against predicted", width: 520, height: 320, x, y }, (place) => {
    const at = (...pair) => place(...pair.map((value) => (isAmount ? value : 100 * value)));
    const mark = (band) => [
      line(
        "whisker",
        (band.observed_interval ?? []).map((end) => at(band.predicted, end)),
      ),
      dot("first", at(band.predicted, band.observed), 4),
    ];
    return {
      below: line(
        "chance",
        x.range.map((end) => place(end, end)),
      ),
      above: bands.map(mark),
    };
  });
  const outcome = last ? `the event by ${last.horizon}` : (model.positive_class ?? "the predicted class");
  const of = isAmount ? model.target : `the chance of ${outcome}`;
  return section(
    "Calibration",
    drawn,
    hint(
      `Each dot is a group of rows, by ${of}, with its 95% interval. On the diagonal, things turn out as the model says.`,
    ),
  );
}

function sizesSection(model) {
  const sizes = model.metrics?.by_size ?? [];
  if (sizes.length < 2) return null;
  const [name, title] = SIZE_FIGURES[model.definition.target.type] ?? ["accuracy", "accuracy"];
  const series = [
    ["first", `train_${name}`],
    ["second", `evaluation_${name}`],
  ].filter(([, figure]) => sizes[0][figure] != null);
  const x = { title: "terms", range: [0, sizes.at(-1).terms], format: wholeOnly };
  const y = percentAxis(
    title,
    series.flatMap(([, figure]) => sizes.map((size) => size[figure])),
  );
  const drawn = chart(
    { label: `The ${title} against the number of terms`, width: 430, height: 230, x, y },
    (place) => ({
      above: series.map(([kind, figure]) => {
        const places = sizes.map((size) => place(size.terms, 100 * size[figure]));
        return [line(kind, places), places.map((at, index) => dot(kind, at, sizes[index].chosen ? 5.5 : 2.5))];
      }),
    }),
  );
  return section("What each term buys", drawn, legend("Training rows", series.length > 1 && "Unseen rows"));
}

export async function figuresTab({ model }) {
  const both = (own) => halves(detailsSection(model, own), calibrationSection(model, own.score));
  const own = ownFigures(model);
  const view = stack(own ? both(own) : summarySection(model));
  const evaluate = async ({ dataset_id }) => {
    const score = await post(`/v1/models/${model.id}/evaluate`, { dataset_id });
    const basis = `On ${count(score.rows)} rows.${score.is_training_data ? " It was trained on them, so these figures flatter it." : ""}`;
    fillWith(view, notices(score.warnings), both({ title: "On the chosen table", score, basis }));
    view.scrollIntoView({ block: "nearest" });
  };
  return [
    view,
    halves(sizesSection(model), section("Test on another table", form("Test", evaluate, await datasetSelect()))),
  ];
}
