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
  network: "the whole card",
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
  const isOfLoss = Boolean(events[0].loss_bounds);
  const boundsOf = (event) => event.loss_bounds ?? event.bounds;
  const sides = events[0].scope === "cover" ? ["primal"] : ["primal", "dual"];
  const values = settled.flatMap((event) => sides.map((side) => boundsOf(event)[side]));
  const y = isOfLoss ? { title: "loss", range: padded(values, 0), format: short } : percentAxis("accuracy", values);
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
            place((time - began) * factor, (isOfLoss ? 1 : 100) * boundsOf(event)[side]),
          ),
        );
      const [primal, dual] = sides.map(steps);
      if (!dual) return { above: [line("first", primal), dot("first", primal.at(-1), 4)] };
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

function boundFigures({ bounds, loss_bounds: loss, scope, proven_optimal: isProven, share_done: done }) {
  if (scope === "cover") return [["Right so far", percent(bounds.primal)]];
  const spell = loss ? short : percent;
  const { primal, dual } = loss ?? bounds;
  return [
    [loss ? "Least loss found (primal)" : "Best found (primal)", spell(primal)],
    ["Bound on this search (dual)", spell(dual)],
    ["Gap", isProven ? "none: proven" : spell(Math.abs(dual - primal))],
    done != null && ["Searched", percent(Math.floor(1000 * done) / 1000)],
  ];
}

export function searchView(job, events, search) {
  const own = events.filter((event) => event.search === search && (event.bounds || event.loss_bounds));
  if (!own.length) return [hint(job.finished_at ? "No search was run." : "Waiting for the first bounds.")];
  const last = own.at(-1);
  if (last.scope === "points") return lossView(last, events);
  const isLive = !job.finished_at && job.progress?.search === search;
  const nextBegan = events.find((event) => event.search > search)?.elapsed_s ?? Infinity;
  return [
    figures(boundFigures(job.finished_at && search === modelSearch(job, events) ? job.progress : last)),
    hint(`${describe(last)}. ${last.covers}`),
    boundsChart(own, isLive ? job.progress.elapsed_s : Math.min(last.elapsed_s, nextBegan)),
    last.scope !== "cover" && legend("Primal: the best answer found", "Dual: no answer in this search can do better"),
  ];
}

/** A job's last event may repeat an earlier search under a new number. That one has the history. */
export function modelSearch(job, events) {
  if (!job.finished_at) return events.findLast((event) => !event.fold && event.resamples == null)?.search;
  const boundsOf = (event) => JSON.stringify([event.scope, event.fold, event.class, event.bounds, event.loss_bounds]);
  const isOriginal = (event) => event.resamples == null && boundsOf(event) === boundsOf(job.progress);
  const original = job.progress && events.slice(0, -1).findLast(isOriginal);
  return (original ?? job.progress)?.search;
}
