// A job's bounds as they close in.

import { get, post } from "./api.js";
import { chart, dot, legend, line, percentAxis } from "./chart.js";
import { attempt, badge, errorBox, figures, h, heading, hint, notices, percent, present, section, select, short, svg } from "./dom.js";

const SCOPES = { neuron: "a condition", output: "the points", hyperplane: "the hyperplane", cover: "the boxes", points: "the points" };
const ENDINGS = {
  converged: "The algorithm ended by itself.",
  tolerance: "The bounds came within the tolerance.",
  time_limit: "Time ran out, and the best model so far was kept.",
  cancelled: "The job was cancelled.",
};

const describe = (event) => [`Search ${event.search}: ${SCOPES[event.scope]}`, event.class && `class ${event.class}`, event.fold && `fold ${event.fold}`].filter(Boolean).join(", ");

/** `events` are those of one search, and `until` is when it was last seen to run. */
function boundsChart(events, until) {
  const began = events[0].elapsed_s;
  const span = Math.max(until - began, 1e-4);
  const [unit, factor] = span < 1 ? ["milliseconds", 1000] : ["seconds", 1];
  // The first guess is far off, and would squeeze all that follows into a corner.
  const settled = events.filter((event, index) => (events[index + 1]?.elapsed_s ?? Infinity) - began >= span / 200);
  const y = percentAxis("accuracy", settled.flatMap(({ bounds }) => [bounds.primal, bounds.dual]));
  return chart({ label: "The primal and dual bounds over time", width: 1100, height: 340, x: { title: `${unit} into the search`, range: [0, span * factor] }, y }, (place) => {
    const steps = (side) => settled.flatMap((event, index) => [event.elapsed_s, settled[index + 1]?.elapsed_s ?? began + span].map((time) => place((time - began) * factor, 100 * event.bounds[side])));
    const [primal, dual] = [steps("primal"), steps("dual")];
    const gap = svg("polygon", { class: "region", points: [...primal, ...dual.toReversed()].join(" ") });
    return { below: gap, above: [line("first", primal), line("second", dual), dot("first", primal.at(-1), 4)] };
  });
}

function lossView(event) {
  const { primal, dual } = event.loss_bounds;
  return [figures([["The card's loss (primal)", short(primal)], ["Bound for its lines (dual)", short(dual)]]), hint(`${describe(event)}. ${event.covers}`)];
}

function searchView(job, events, search) {
  const ofLoss = events.findLast((event) => event.search === search && event.loss_bounds);
  if (ofLoss) return lossView(ofLoss);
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
    legend("Primal: the best answer found", isGreedy ? "Dual: the most that this run can reach" : "Dual: no answer in this search can do better"),
  ];
}

export async function jobPage(id, signal) {
  let job = await get(`/v1/jobs/${id}`);
  const events = [];
  const [status, warnings, view, picker, errors] = [h("p", { role: "status" }), h("div"), h("div"), h("div", { class: "fields" }), errorBox()];
  const cancel = h("button", { class: "secondary", onclick: () => attempt(cancel, errors, () => post(`/v1/jobs/${id}/cancel`)) }, "Cancel and keep the best so far");
  const open = h("button", { hidden: true, onclick: () => (location.hash = `#/models/${job.model_id}`) }, "Open the model");
  const showSearch = (search) => view.replaceChildren(...searchView(job, events, search));

  const showEnd = () => {
    [cancel.hidden, open.hidden] = [true, !job.model_id];
    errors.textContent = job.error?.detail ?? "";
    const searches = [...new Map(events.map((event) => [event.search, describe(event)]))];
    if (searches.length > 1) picker.append(select("Show", "search", searches, job.progress?.search));
    picker.onchange = (event) => showSearch(Number(event.target.value));
    if (job.model_id) open.focus({ preventScroll: true });
  };
  const refresh = async () => {
    job = await get(`/v1/jobs/${id}?wait=0.25`);
    for (let page = { next: 0 }; page.next != null; events.push(...page.results)) page = await get(`/v1/jobs/${id}/events?after=${events.at(-1)?.seq ?? 0}`);
    if (status.dataset.shown !== job.status) {
      status.dataset.shown = job.status;
      status.replaceChildren(...present([badge(job.status), " ", ENDINGS[job.stop_reason]]));
      warnings.replaceChildren(notices(job.warnings));
      warnings.hidden = !job.warnings.length;
    }
    errors.textContent = "";
    showSearch(job.progress?.search);
    if (job.finished_at) showEnd();
  };
  const follow = async () => {
    while (!signal.aborted && !cancel.hidden) {
      await refresh().catch(async (error) => {
        errors.textContent = error.message;
        await new Promise((resolve) => setTimeout(resolve, 2000));
      });
    }
  };
  follow();
  return [
    heading(`Training for ${job.target}`, `${job.algorithm} on `, h("a", { href: `#/datasets/${job.dataset_id}` }, "this table")),
    h("div", { class: "actions" }, open, cancel, status),
    errors,
    warnings,
    section("Bounds", view, picker),
  ];
}
