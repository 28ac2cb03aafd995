// A card's points against each column's value.

import { chart, line, padded, wholeOnly } from "../chart.js";
import { breakable, fillWith, h, hint, section } from "../dom.js";
import { short, signed, spelled } from "../format.js";
import { select } from "../forms.js";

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

/** `ranges` rise, and each has its `points`. */
function steps({ field, range: trained }, ranges, y) {
  const edges = ranges.slice(1).map((range) => range.at_least ?? range.over);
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
    const level = (to, index) => [ends[index], to].map((end) => place(end, ranges[index].points));
    return {
      above: line(
        "first",
        ends.slice(1).flatMap((to, index) => (to > ends[index] ? level(to, index) : [])),
      ),
    };
  });
}

function bars(entries, reach) {
  const bar = ({ text, points }) => {
    const width = (50 * Math.abs(points)) / reach;
    const filled = h("i", {
      class: points < 0 && "second",
      style: `width: ${width}%; margin-left: ${points < 0 ? 50 - width : 50}%`,
    });
    return h("li", {}, h("span", {}, text), h("span", { class: "axis" }, filled), h("b", {}, signed(points)));
  };
  return entries.length > 0 && h("ul", { class: "bars" }, entries.map(bar));
}

/** The plots for one total. A sum of two columns has a plot of its own, over the rows. */
function shapes({ classes, definition }, card, total) {
  const columns = card.characteristics
    .filter((own) => !own.coefficients && (own.class ?? classes[total]) === classes[total])
    .map((own) => ({
      feature: definition.features.find(({ field }) => field.name === own.columns[0]),
      attributes: own.attributes.map((attribute) => ({
        ...attribute,
        points: attribute.points[own.class ? 0 : total],
      })),
    }));
  // One scale for all, so that the column which matters most looks it.
  const reached = [...new Set([0, ...columns.flatMap((column) => column.attributes.map(({ points }) => points))])];
  const y = {
    title: card.amount ? "adds" : "points",
    range: padded(reached, 0),
    format: card.amount ? short : wholeOnly,
  };
  const reach = Math.max(...reached.map(Math.abs)) || 1;
  return columns.map(({ feature, attributes }) => {
    const ranges = attributes.filter(({ kind }) => kind === "range");
    const others = attributes.filter(
      ({ kind, points, refused }) => kind === "levels" || (kind !== "range" && points !== 0 && !refused),
    );
    return h(
      "figure",
      {},
      h("figcaption", {}, definition.labels?.[feature.field.name]?.text ?? breakable(feature.field.name)),
      steps(feature, ranges, y),
      bars(others, reach),
    );
  });
}

/** `card` is as `rules?format=json` gives it. */
export function shapesSection(model, card) {
  if (!card?.characteristics.some((own) => !own.coefficients)) return null;
  const view = h("div", { class: "shapes" }, shapes(model, card, 0));
  const picker =
    card.start.length > 1 &&
    select(
      "Points of the class",
      "class",
      model.classes.map((label, index) => [index, label]),
    );
  if (picker) picker.onchange = (event) => fillWith(view, shapes(model, card, Number(event.target.value)));
  return section(
    "What each column adds",
    picker,
    view,
    hint("The plots share one scale, and are flat beyond their ends."),
  );
}
