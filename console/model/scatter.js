// A condition on two columns, drawn over the training rows.

import { chart, dot, legend, line, padded } from "../chart.js";
import { h, hint, section, svg } from "../dom.js";
import { select } from "../forms.js";

/** The corners of the part of a rectangle where `excess` is not negative, and the ends of its edge. */
function clipped([left, right], [bottom, top], excess) {
  const corners = [
    [left, bottom],
    [right, bottom],
    [right, top],
    [left, top],
  ];
  const [region, edge] = [[], []];
  corners.forEach((from, index) => {
    const to = corners[(index + 1) % 4];
    const [before, after] = [excess(from), excess(to)];
    if (before >= 0) region.push(from);
    if (before >= 0 !== after >= 0) {
      const crossing = from.map((value, axis) => value + ((to[axis] - value) * before) / (before - after));
      region.push(crossing);
      edge.push(crossing);
    }
  });
  return { region, edge };
}

function plot(condition, label, target, allRows) {
  const rows = allRows.filter(
    (row) => row[target] != null && condition.columns.every((name) => typeof row[name] === "number"),
  );
  if (!rows.length) return [hint("None of the rows shown has both values.")];
  const [x, y] = condition.columns.map((title) => ({
    title,
    range: padded(
      rows.map((row) => row[title]),
      0,
    ),
  }));
  const { side } = condition;
  const { region, edge } = clipped(
    x.range,
    y.range,
    ([a, b]) => side * (condition.coefficients[0] * a + condition.coefficients[1] * b - condition.threshold),
  );
  const isCase = (cell) =>
    typeof cell === "number"
      ? cell === Number(label.replace(",", "."))
      : String(cell).toLowerCase() === label.toLowerCase();
  const drawn = chart({ label: `${condition.text}, over the training rows`, height: 360, x, y }, (place) => ({
    below: svg("polygon", { class: "region", points: region.map((corner) => place(...corner)).join(" ") }),
    above: [
      rows.map((row) => {
        const [across, up] = place(row[x.title], row[y.title]);
        // The classes differ in shape as well as in colour.
        return isCase(row[target])
          ? svg("rect", { class: "dot second faint", x: across - 2.5, y: up - 2.5, width: 5, height: 5 })
          : dot("first faint", [across, up], 2.6);
      }),
      line(
        "rule",
        edge.map((end) => place(...end)),
      ),
    ],
  }));
  return [
    drawn,
    legend("Other rows", label),
    hint(`The condition holds in the shaded part. ${rows.length} rows are shown.`),
  ];
}

/** One for each boundary of a sum. It holds on the side that has more points. */
function conditionsOf({ text, columns, coefficients, attributes }) {
  const ranges = attributes.filter(({ kind }) => kind === "range");
  return ranges.slice(1).map((range, below) => {
    const threshold = range.at_least ?? range.over;
    const side = Math.abs(range.points[0]) >= Math.abs(ranges[below].points[0]) ? 1 : -1;
    return { text: `${text} is ${side > 0 ? "above" : "below"} ${threshold}`, columns, coefficients, threshold, side };
  });
}

export function scatterSection(rules, rows) {
  const sums = (rules.card?.characteristics ?? []).filter((characteristic) => characteristic.columns.length === 2);
  const pairs = sums.flatMap((sum) =>
    conditionsOf(sum).map((condition) => [condition, sum.class ?? rules.positive_class ?? rules.classes[0]]),
  );
  if (!pairs.length || !rows.length || !rules.classes.length) return null;
  const view = h("div", {}, plot(...pairs[0], rules.target, rows));
  const picker = select(
    "Condition",
    "condition",
    pairs.map(([condition], index) => [index, condition.text]),
  );
  picker.onchange = (event) => view.replaceChildren(...plot(...pairs[event.target.value], rules.target, rows));
  return section("A condition over the data", picker, view);
}
