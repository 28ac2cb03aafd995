// Whether a model's chances hold, what acting on them gains, and what each term buys.

import { chart, dot, legend, line, padded, percentAxis, wholeOnly } from "../chart.js";
import { figures, hint, section } from "../dom.js";
import { short } from "../format.js";

/** By the kind of target: the figure that each size of model has, and its title. */
const SIZE_FIGURES = {
  amount: ["r2", "variance explained"],
  survival: ["concordance", "concordance"],
  rate: ["deviance_explained", "deviance explained"],
};

function calibrationFigures({ observed_to_expected: ratio, calibration_slope: slope }) {
  return figures([
    ratio != null && ["Observed / expected", ratio.toFixed(2)],
    slope != null && ["Slope", slope.toFixed(2)],
  ]);
}

/** A time to an event has it at the last horizon. */
export function calibrationSection(model, score) {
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
    calibrationFigures(last ?? score),
    drawn,
    hint(
      `Each dot is a group of rows, by ${of}, with its 95% interval. On the diagonal, things turn out as the model says.`,
    ),
  );
}

export function sizesSection(model) {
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

/** A time to an event has it at the last horizon. */
export function decisionCurveSection(score) {
  const all = (score.by_horizon?.at(-1) ?? score).net_benefit ?? [];
  // Past the last threshold at which acting gains anything, the curve says nothing.
  const points = all.slice(0, all.findLastIndex((point) => point.model > 0) + 2);
  if (points.length < 2) return null;
  const most = 100 * Math.max(...points.flatMap((point) => [point.model, point.all]));
  const x = {
    title: "risk from which to act",
    range: [0, 100 * points.at(-1).threshold],
    format: (value) => `${value}%`,
  };
  const y = { title: "net benefit per 100 rows", range: [-0.1 * most, 1.05 * most] };
  const drawn = chart({ label: "The decision curve", width: 520, height: 300, x, y }, (place) => {
    const curve = (side) => {
      const end = points.findIndex((point) => 100 * point[side] < y.range[0]);
      return points.slice(0, end < 0 ? undefined : end).map((point) => place(100 * point.threshold, 100 * point[side]));
    };
    return {
      below: line(
        "chance",
        x.range.map((end) => place(end, 0)),
      ),
      above: [line("second", curve("all")), line("first", curve("model"))],
    };
  });
  const about = hint(
    "The cases that are acted on, less the cost of the false alarms. The model is worth using where it lies above both acting on all and acting on none.",
  );
  return section("Decision curve", drawn, legend("Acting on the model", "Acting on all rows"), about);
}
