// Tables, jobs and models: a page at a time, with a search.

import { get, query } from "../api.js";
import { actions, badge, breakable, fillWith, h, hint, link, sleep, table, tags } from "../dom.js";
import { count, datasetName, jobName, modelName, shortId, when } from "../format.js";
import { errorBox, fields, form, input, select } from "../forms.js";
import { headlines } from "../model/headlines.js";
import { inWords } from "../words.js";

const PAGE = 20;
const REFRESH_MS = 1000;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

const headline = ({ metrics }) => (metrics?.evaluation ? headlines(metrics.evaluation)[0].join(" ") : "–");

const named = (kind, thing, name) => [
  link(`${kind}/${thing.id}`, name),
  " ",
  h("code", { class: "hint" }, shortId(thing.id)),
  tags(thing.tags),
];

const KINDS = {
  datasets: {
    title: "Tables",
    titles: ["Name", "#Rows", "#Columns?", "Uploaded?"],
    row: (dataset) => [
      named("datasets", dataset, datasetName(dataset)),
      count(dataset.rows),
      count(dataset.columns.length),
      when(dataset.created_at),
    ],
  },
  jobs: {
    title: "Jobs",
    titles: ["Name", "Predicts?", "Algorithm?", "Status", "Submitted?"],
    row: (job) => [
      named("jobs", job, jobName(job)),
      breakable(job.target),
      job.algorithm,
      badge(job.status),
      when(job.created_at),
    ],
  },
  models: {
    title: "Models",
    titles: ["Name", "Predicts?", "Algorithm?", "#Terms?", "#On unseen rows", "Made?"],
    row: (model) => [
      named("models", model, modelName(model)),
      breakable(model.target),
      model.algorithm,
      model.size.terms,
      headline(model),
      when(model.created_at),
    ],
  },
};

/** A page of a list, which is kept fresh until `signal`. It changes only when its items do, so that the focus stays. */
export async function liveList(kind, filters, signal, below = () => null) {
  const [errors, view] = [errorBox(), h("div")];
  const isSearch = Object.values(filters).filter((value) => value != null).length > 1;
  let [page, shown] = [null, null];
  const show = (items) => {
    const state = JSON.stringify([page.next, items.map(({ id, name, status }) => [id, name, status])]);
    const none = hint(
      !isSearch ? "None yet." : page.next == null ? "Nothing fits this search." : "Nothing fits so far.",
    );
    if (state !== shown)
      fillWith(view, items.length ? table(KINDS[kind].titles, items.map(KINDS[kind].row)) : none, below(page));
    shown = state;
  };
  const refresh = async (isPoll) => {
    page = await get(`/v1/${kind}?${query({ order: "newest", ...filters })}`, { signal, isPoll });
    errors.textContent = "";
    show(page.results);
  };
  const showStale = (error) => {
    const text = `This list may be out of date. ${inWords(error.message)}`;
    if (errors.textContent !== text) errors.textContent = text;
    show(page.results.map((item) => (item.status && !item.finished_at ? { ...item, status: "unknown" } : item)));
  };
  const follow = async () => {
    // Models and tables are large, and only a job's end or an upload adds one.
    const pause = kind === "jobs" ? REFRESH_MS : 4 * REFRESH_MS;
    for (await sleep(pause); !signal.aborted; await sleep(pause))
      if (!document.hidden) await refresh(true).catch(showStale);
  };
  await refresh(false);
  follow();
  return h("div", {}, errors, view);
}

/** The list's filters for those of the address, where `since` is a day in the user's own time zone. */
function filtersOf({ since, tag, ...others }) {
  return {
    ...others,
    tag: tag?.trim().replace(/\s*:\s*/, ":"),
    created_after: since && new Date(`${since}T00:00`).toJSON(),
  };
}

function search(kind, filters) {
  const any = (label, name, values) =>
    select(label, name, [["", "Any"], ...values.map((value) => [value, value])], filters[name]);
  const text = (label, name, attributes) => input(label, name, { value: filters[name], ...attributes });
  const submit = (filled) => {
    location.hash = UUID.test(filled.search?.trim())
      ? `#/${kind}/${filled.search.trim()}`
      : `#/${kind}?${query({ dataset_id: filters.dataset_id, ...filled })}`;
  };
  const element = form(
    "Search",
    submit,
    fields(
      text("Part of a name or id", "search"),
      text("Tag", "tag", { placeholder: "team:risk" }),
      kind !== "datasets" && [
        text("Predicts", "target"),
        any("Algorithm", "algorithm", ["additive", "cpnet", "hyperplane", "hypercube"]),
      ],
      kind === "jobs" && any("Status", "status", ["queued", "running", "succeeded", "failed", "cancelled"]),
      text("Since", "since", { type: "date" }),
    ),
  );
  element.role = "search";
  return element;
}

export async function listPage({ kind, query: { after, ...filters }, signal }) {
  const paging = (page) =>
    actions(
      after && link(`${kind}?${query(filters)}`, "Newest"),
      page.next != null && link(`${kind}?${query({ ...filters, after: page.next })}`, "Older"),
    );
  const refused = (error) => h("p", { class: "notice error", role: "alert" }, inWords(error.message));
  const list = await liveList(kind, { ...filtersOf(filters), after, limit: PAGE }, signal, paging).catch(refused);
  const ofOneTable =
    filters.dataset_id &&
    hint(
      "Only those of ",
      link(`datasets/${encodeURIComponent(filters.dataset_id)}`, "one table"),
      ". ",
      link(kind, "Show all"),
    );
  return [h("h1", {}, KINDS[kind].title), h("section", {}, search(kind, filters)), h("section", {}, ofOneTable, list)];
}
