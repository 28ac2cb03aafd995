// Tables, jobs and models: a page at a time, with a search.

import { get, query } from "../api.js";
import { actions, badge, fillWith, h, hint, link, sleep, table, tags } from "../dom.js";
import { count, datasetName, fixed, jobName, modelName, percent, shortId, when } from "../format.js";
import { fields, form, input, select } from "../forms.js";

const PAGE = 20;
const REFRESH_MS = 1000;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

function headline({ metrics }) {
  const figures = metrics?.evaluation;
  if (!figures) return "–";
  if (!figures.confusion) return `R² ${fixed(figures.r2)}`;
  return figures.score_auc == null ? `${percent(figures.accuracy)} right` : `AUC ${fixed(figures.score_auc)}`;
}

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
    titles: ["Name", "Algorithm?", "Status", "Submitted?"],
    row: (job) => [named("jobs", job, jobName(job)), job.algorithm, badge(job.status), when(job.created_at)],
  },
  models: {
    title: "Models",
    titles: ["Name", "Predicts?", "Algorithm?", "#Terms?", "#On unseen rows", "Made?"],
    row: (model) => [
      named("models", model, modelName(model)),
      model.target,
      model.algorithm,
      model.size.terms,
      headline(model),
      when(model.created_at),
    ],
  },
};

/** A page of a list, which is kept fresh until `signal`. It changes only when its items do, so that the focus stays. */
export async function liveList(kind, filters, signal, below = () => null) {
  const view = h("div");
  let shown;
  const refresh = async () => {
    const page = await get(`/v1/${kind}?${query({ order: "newest", ...filters })}`, { signal });
    const state = page.results.map((item) => `${item.id} ${item.status}`).join();
    const none = hint(
      Object.values(filters).filter((value) => value != null).length > 1 ? "Nothing fits this search." : "None yet.",
    );
    if (state !== shown)
      fillWith(
        view,
        page.results.length ? table(KINDS[kind].titles, page.results.map(KINDS[kind].row)) : none,
        below(page),
      );
    shown = state;
  };
  const follow = async () => {
    // Models and tables are large, and only a job's end or an upload adds one.
    const pause = kind === "jobs" ? REFRESH_MS : 4 * REFRESH_MS;
    for (await sleep(pause); !signal.aborted; await sleep(pause)) if (!document.hidden) await refresh().catch(() => {});
  };
  await refresh();
  follow();
  return view;
}

function search(kind, filters) {
  const any = (label, name, values) =>
    select(label, name, [["", "Any"], ...values.map((value) => [value, value])], filters[name]);
  const text = (label, name, attributes) => input(label, name, { value: filters[name], ...attributes });
  const submit = (filled) => {
    // That is how one without a name is listed.
    const [, target] = (kind !== "datasets" && filled.name?.match(/^(?:Model|Training) for (.+)/)) || [];
    if (target) Object.assign(filled, { name: null, target });
    location.hash = UUID.test(filled.name?.trim())
      ? `#/${kind}/${filled.name.trim()}`
      : `#/${kind}?${query({ dataset_id: filters.dataset_id, ...filled })}`;
  };
  const element = form(
    "Search",
    submit,
    fields(
      text("Whole name or id", "name"),
      text("Tag", "tag", { placeholder: "team:risk" }),
      kind !== "datasets" && [
        text("Predicts", "target"),
        any("Algorithm", "algorithm", ["additive", "cpnet", "hyperplane", "hypercube"]),
      ],
      kind === "jobs" && any("Status", "status", ["queued", "running", "succeeded", "failed", "cancelled"]),
      text("Since", "created_after", { type: "date" }),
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
  const refused = (error) => h("p", { class: "notice error", role: "alert" }, error.message);
  const list = await liveList(kind, { ...filters, after, limit: PAGE }, signal, paging).catch(refused);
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
