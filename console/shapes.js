// An additive card's points against each column's value.

import { chart, line, padded, wholeOnly } from "./chart.js";
import { fillWith, h, hint, section } from "./dom.js";
import { exact, short, signed, spelled } from "./format.js";
import { select } from "./forms.js";
import { featuresOf, rungsOf, testOf, timesMet } from "./lines.js";

const MOST_BARS = 12;

/** The steps lie in the middle of the plot, however far an outlier reaches. */
function rangeOf(edges, trained) {
  const [first, last] = [edges[0], edges.at(-1)];
  const [least, most] = trained ?? [first - 1, last + 1];
  const room = last > first ? (last - first) / 2 : Math.min(first - least, most - last) || most - least || 1;
  return [
    Math.min(first - room / 20, Math.max(least, first - room)),
    Math.max(last + room / 20, Math.min(most, last + room)),
  ];
}

function steps({ field, range: trained }, tests, pointsAt, y) {
  const edgesOf = (test) =>
    test.rungs ? rungsOf(test) : test.terms ? [test.threshold / test.terms[0].coefficient] : [];
  const edges = tests.flatMap(edgesOf).sort((one, other) => one - other);
  if (!edges.length) return null;
  const range = rangeOf(edges, trained);
  const isNumber = field.type === "number";
  const format = (value) =>
    isNumber
      ? value.toLocaleString("en", {
          notation: "compact",
          maximumSignificantDigits: 4,
          useGrouping: false,
          ...(Math.abs(value) < 1e4 && { notation: "standard" }),
        })
      : spelled(field, value).slice(0, 10);
  const x = { title: "", range, format, tickRoom: isNumber ? 60 : 130 };
  return chart({ label: `Points against ${field.name}`, width: 230, height: 150, x, y }, (place) => {
    const ends = [range[0], ...edges, range[1]];
    const level = (to, index) => [ends[index], to].map((end) => place(end, pointsAt((ends[index] + to) / 2)));
    return {
      above: line(
        "first",
        ends.slice(1).flatMap((to, index) => (to > ends[index] ? level(to, index) : [])),
      ),
    };
  });
}

/** `entries` are pairs of a text and its points. */
function bars(entries, reach) {
  const bar = ([text, points]) => {
    const width = (50 * Math.abs(points)) / reach;
    const filled = h("i", {
      class: points < 0 && "second",
      style: `width: ${width}%; margin-left: ${points < 0 ? 50 - width : 50}%`,
    });
    return h("li", {}, h("span", {}, text), h("span", { class: "axis" }, filled), h("b", {}, signed(points)));
  };
  return entries.length > 0 && h("ul", { class: "bars" }, entries.map(bar));
}

function levelsOf(field, pointsAt) {
  if (field.type !== "category" && field.type !== "text") return [];
  const all = field.levels
    .map((level, index) => [level, pointsAt(index), field.ranks?.[index] ?? 0])
    .sort((one, other) => one[2] - other[2]);
  const scoring = all.filter(([, points]) => points !== 0);
  return all.length <= MOST_BARS || scoring.length === all.length ? all : [...scoring, ["any other", 0]];
}

function shapes({ features, rule: { additive } }, output) {
  const { risk, amount } = additive.output;
  const unit = risk?.scale ? -risk.scale.step : (amount?.unit ?? 1);
  const byColumn = features.map((feature, index) => {
    const lines = additive.lines.filter((own) => featuresOf(testOf(own))[0] === index);
    const pointsAt = (cell) =>
      Number(
        exact(
          unit * lines.reduce((sum, own) => sum + own.points[output] * timesMet(testOf(own), feature.field, cell), 0),
        ),
      );
    const codes = (feature.field.special_values ?? []).map((code) => [`code ${code}`, pointsAt(code)]);
    const apart = [...codes, ["missing", pointsAt(null)]].filter(([, points]) => points !== 0);
    const tests = lines.map(testOf);
    const ends = feature.field.levels
      ? []
      : [-Infinity, Infinity, ...tests.flatMap((test) => (test.rungs ? rungsOf(test) : (test.threshold ?? [])))];
    const entries = [...levelsOf(feature.field, pointsAt), ...apart];
    return {
      feature,
      tests,
      pointsAt,
      entries,
      reached: [...ends.map(pointsAt), ...entries.map(([, points]) => points)],
    };
  });
  // One scale for all, so that the column which matters most looks it.
  const reached = [0, ...byColumn.flatMap((column) => column.reached)];
  const y = { title: amount ? "adds" : "points", range: padded(reached, 0), format: amount ? short : wholeOnly };
  const reach = Math.max(...reached.map(Math.abs)) || 1;
  return byColumn.map(({ feature, tests, pointsAt, entries }) =>
    h(
      "figure",
      {},
      h("figcaption", {}, feature.field.name),
      !feature.field.levels && steps(feature, tests, pointsAt, y),
      bars(entries, reach),
    ),
  );
}

export function shapesSection({ definition }) {
  if (!definition.rule.additive?.lines.length) return null;
  const view = h("div", { class: "shapes" }, shapes(definition, 0));
  const picker =
    definition.classes.length > 2 &&
    select(
      "Points of the class",
      "class",
      definition.classes.map((label, index) => [index, label]),
    );
  if (picker) picker.onchange = (event) => fillWith(view, shapes(definition, Number(event.target.value)));
  return section(
    "What each column adds",
    picker,
    view,
    hint("The plots share one scale, and are flat beyond their ends."),
  );
}
