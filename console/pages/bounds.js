// The bounds of one of a job's searches, as they close in.

import { chart, dot, legend, line, padded, percentAxis, wholeOnly } from "../chart.js";
import { figures, hint, svg } from "../dom.js";
import { percent, short } from "../format.js";

const SCOPES = {
  neuron: "a condition",
  output: "the points",
  hyperplane: "the hyperplane",
  cover: "the boxes",
  points: "the points",
};

export const describe = (event) =>
  [
    `Search ${event.search}: ${SCOPES[event.scope]}`,
    event.class && `class ${event.class}`,
    event.fold && `fold ${event.fold}`,
  ]
    .filter(Boolean)
    .join(", ");

/** `events` are those of one search, and `until` is when it was last seen to run. */
function boundsChart(events, until) {
  const began = events[0].elapsed_s;
  const span = Math.max(until - began, 1e-4);
  const [unit, factor] = span < 1 ? ["milliseconds", 1000] : ["seconds", 1];
  // The first guess is far off, and would squeeze all that follows into a corner.
  const settled = events.filter((event, index) => (events[index + 1]?.elapsed_s ?? Infinity) - began >= span / 200);
  const y = percentAxis(
    "accuracy",
    settled.flatMap(({ bounds }) => [bounds.primal, bounds.dual]),
  );
  return chart(
    {
      label: "The primal and dual bounds over time",
      width: 1100,
      height: 340,
      x: { title: `${unit} into the search`, range: [0, span * factor] },
      y,
    },
    (place) => {
      const steps = (side) =>
        settled.flatMap((event, index) =>
          [event.elapsed_s, settled[index + 1]?.elapsed_s ?? began + span].map((time) =>
            place((time - began) * factor, 100 * event.bounds[side]),
          ),
        );
      const [primal, dual] = [steps("primal"), steps("dual")];
      const gap = svg("polygon", { class: "region", points: [...primal, ...dual.toReversed()].join(" ") });
      return { below: gap, above: [line("first", primal), line("second", dual), dot("first", primal.at(-1), 4)] };
    },
  );
}

/** Each card on the way is a search of its own, so the chart has all those of this one's fold. */
function lossView(event, events) {
  const { primal, dual } = event.loss_bounds;
  const cards = [
    ...new Map(
      events.filter((own) => own.loss_bounds && own.fold === event.fold).map((own) => [own.search, own]),
    ).values(),
  ];
  const x = { title: "cards tried, as lines are added", range: padded([1, cards.length], 0.2), format: wholeOnly };
  const y = {
    title: "loss",
    range: padded(
      cards.flatMap((card) => [card.loss_bounds.primal, card.loss_bounds.dual]),
      0,
    ),
    format: short,
  };
  const drawn = chart({ label: "The loss of each card and its bound", width: 1100, height: 300, x, y }, (place) => {
    const side = (name) => cards.map((card, index) => place(index + 1, card.loss_bounds[name]));
    const dots = side("primal").map((at, index) => dot("first", at, cards[index].search === event.search ? 6 : 3));
    return { above: [line("second", side("dual")), line("first", side("primal")), dots] };
  });
  return [
    figures([
      ["The card's loss (primal)", short(primal)],
      ["Bound for its lines (dual)", short(dual)],
    ]),
    hint(`${describe(event)}. ${event.covers}`),
    drawn,
    legend("Primal: the card's loss", "Dual: no points for the same lines have less"),
  ];
}

export function searchView(job, events, search) {
  const ofLoss = events.findLast((event) => event.search === search && event.loss_bounds);
  if (ofLoss) return lossView(ofLoss, events);
  const own = events.filter((event) => event.search === search && event.bounds);
  if (!own.length) return [hint(job.finished_at ? "No search was run." : "Waiting for the first bounds.")];
  const last = own.at(-1);
  const isLive = !job.finished_at && job.progress?.search === search;
  const nextBegan = events.find((event) => event.search > search)?.elapsed_s ?? Infinity;
  const isGreedy = last.scope === "cover";
  const isProven = last.proven_optimal && !last.class;
  const bounds = [
    ["Best found (primal)", percent(last.bounds.primal)],
    [isGreedy ? "This run can reach (dual)" : "Bound on this search (dual)", percent(last.bounds.dual)],
    ["Gap", isProven ? "none: proven" : percent(last.bounds.gap)],
  ];
  return [
    figures(bounds),
    hint(`${describe(last)}. ${last.covers}`),
    boundsChart(own, isLive ? job.progress.elapsed_s : Math.min(last.elapsed_s, nextBegan)),
    legend(
      "Primal: the best answer found",
      isGreedy ? "Dual: the most that this run can reach" : "Dual: no answer in this search can do better",
    ),
  ];
}
