// A job, followed until it ends.

import { find, get, post } from "../api.js";
import { describe, modelSearch, searchView } from "./bounds.js";
import { actions, badge, fillWith, h, heading, link, notices, section, sleep, tags } from "../dom.js";
import { deleteButton } from "../dialogs.js";
import { ENDINGS, counted, datasetName, jobName } from "../format.js";
import { button, errorBox, fields, select } from "../forms.js";
import { inWords } from "../words.js";

const RETRY_MS = 2000;

function state(job) {
  const fold =
    !job.finished_at && job.progress?.fold && `The model is trained, and fold ${job.progress.fold} is testing it.`;
  const again = !job.finished_at && job.attempts > 1 && "It was interrupted, and has started again.";
  const resamples =
    !job.finished_at &&
    job.progress?.resamples != null &&
    `The model is trained. Its test of stability has done ${counted(job.progress.resamples, "resample")}.`;
  return ENDINGS[job.stop_reason] || resamples || fold || again || "";
}

export async function jobPage({ id, signal }) {
  let job = await get(`/v1/jobs/${id}`);
  const dataset = await find(`/v1/datasets/${job.dataset_id}`);
  let [events, run] = [[], null];
  const polling = { signal, isPoll: true };
  const [status, warnings, view, picker, errors] = [
    h("p", { role: "status" }),
    h("div"),
    h("div"),
    fields(),
    errorBox(),
  ];
  // Each poll clears `errors`, so a failed cancel has a box of its own.
  const cancelErrors = errorBox();
  const cancel = button("Cancel and keep the best so far", cancelErrors, () => post(`/v1/jobs/${id}/cancel`));
  const open = h(
    "button",
    { hidden: true, onclick: () => (location.hash = `#/models/${job.model_id}`) },
    "Open the model",
  );
  const remove = deleteButton(
    { kind: "jobs", id, noun: "job", name: jobName(job) },
    "Its progress and its held-out predictions are erased. Its model stays.",
  );
  [cancel.hidden, remove.hidden, warnings.hidden] = [Boolean(job.finished_at), true, true];
  const showSearch = (search) => fillWith(view, searchView(job, events, search));

  const showEnd = async () => {
    const model = job.model_id && (await find(`/v1/models/${job.model_id}`, polling));
    [cancel.hidden, open.hidden, remove.hidden] = [true, !model, false];
    cancelErrors.textContent = "";
    if (job.promotion)
      status.append(
        ` The alias ${job.promotion.alias} ${job.promotion.promoted ? "names it now" : "was not moved"}. ${inWords(job.promotion.detail)}`,
      );
    if (job.model_id && !model) status.append(" Its model has been deleted.");
    errors.textContent = inWords(job.error?.detail ?? "");
    const searches = [
      ...new Map(events.filter((event) => event.resamples == null).map((event) => [event.search, describe(event)])),
    ];
    if (searches.length > 1) picker.append(select("Show", "search", searches, modelSearch(job, events)));
    picker.onchange = (event) => showSearch(Number(event.target.value));
    if (model) open.focus({ preventScroll: true });
  };
  const refresh = async () => {
    job = await get(`/v1/jobs/${id}?wait=0.25`, polling);
    // A job that starts again numbers its searches and counts its seconds anew.
    if (run !== job.started_at) [events, run] = [[], job.started_at];
    for (let page = { next: 0 }; page.next != null; events.push(...page.results)) {
      page = await get(`/v1/jobs/${id}/events?after=${events.at(-1)?.seq ?? 0}`, polling);
    }
    if (status.textContent !== `${job.status} ${state(job)}`) {
      fillWith(status, badge(job.status), " ", state(job));
      fillWith(warnings, notices(job.warnings));
      warnings.hidden = !job.warnings.length;
    }
    errors.textContent = "";
    // The folds come after the model, whose bounds stay in view meanwhile.
    showSearch(modelSearch(job, events));
    if (job.finished_at) await showEnd();
  };
  const follow = async () => {
    while (!signal.aborted && remove.hidden) {
      await refresh().catch((error) => {
        errors.textContent = inWords(error.message);
        fillWith(status, badge("unknown"), ` It was last seen ${job.status}.`);
        return sleep(RETRY_MS);
      });
    }
  };
  follow();
  const source = dataset ? link(`datasets/${dataset.id}`, datasetName(dataset)) : "a table that has been deleted";
  return [
    heading(jobName(job), `${job.algorithm} on `, source, tags(job.tags)),
    actions(open, cancel, status),
    cancelErrors,
    errors,
    warnings,
    section("Bounds", view, picker),
    remove,
  ];
}
