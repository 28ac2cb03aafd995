// A model: where it came from, and a tab for each thing that can be done with it.

import { adjustTab } from "./adjust.js";
import { find, get } from "../api.js";
import { compareTab } from "./compare.js";
import { cutoffTab } from "./cutoff.js";
import { columns, facts, fillWith, h, halves, heading, link, notices, section, stack, tabBar, tags } from "../dom.js";
import { driftTab } from "./drift.js";
import { editTab } from "./edit.js";
import { figuresTab } from "./figures.js";
import { ENDINGS, counted, datasetName, modelName, when } from "../format.js";
import { summarySection } from "./headlines.js";
import { printedRules } from "./rules.js";
import { scatterSection } from "./scatter.js";
import { shapesSection } from "./shapes.js";
import { trialSection } from "./trial.js";
import { useTab } from "./use.js";

/** Up to a thousand rows from all over the table. */
async function someRows(dataset) {
  const pages = dataset.rows > 1000 ? 5 : 1;
  const starts = Array.from({ length: pages }, (_, page) => Math.floor((page * dataset.rows) / pages));
  const page = (after) => get(`/v1/datasets/${dataset.id}/rows?after=${after}&limit=${1000 / pages}`);
  return (await Promise.all(starts.map(page))).flatMap(({ results }) => results);
}

async function rulesTab({ model, dataset }) {
  const [printed, rules] = await Promise.all([printedRules(model), get(`/v1/models/${model.id}/rules?format=json`)]);
  const hasPair = rules.card?.characteristics.some((characteristic) => characteristic.columns.length === 2);
  const rows = !dataset
    ? []
    : hasPair
      ? await someRows(dataset)
      : (await get(`/v1/datasets/${dataset.id}/rows?limit=1`)).results;
  const card = section(rules.boxes ? "Boxes" : rules.hyperplane ? "Hyperplane" : "Card", printed);
  const beside = [summarySection(model), trialSection(model, rows[0])];
  if (printed.querySelector(".wide, .stacked"))
    return [card, halves(beside), shapesSection(model, rules.card), scatterSection(rules, rows)];
  return columns(
    stack(card, scatterSection(rules, rows)),
    stack(beside[0], shapesSection(model, rules.card), beside[1]),
  );
}

function tabsOf(model) {
  return [
    ["", "Rules", rulesTab],
    ["figures", "Figures", figuresTab],
    model.positive_class != null && ["cutoff", "Cut-off", cutoffTab],
    ["adjust", "Adjust", adjustTab],
    model.definition.rule.card && ["edit", "Edit", editTab],
    ["compare", "Compare", compareTab],
    ["drift", "Drift", driftTab],
    ["use", "Use", useTab],
  ].filter(Boolean);
}

function training(model, job) {
  const ending =
    model.definition.basis === "edited"
      ? "It was edited by hand, and not fitted since."
      : ENDINGS[model.proof?.stop_reason ?? job?.stop_reason];
  const proof = model.proof?.proven_optimal && [
    " ",
    h("span", { title: model.proof.covers }, "It is proven to be the best of its kind."),
  ];
  return [
    ending ??
      (model.parent_id && !model.job_id
        ? "It has the points of the model that it was made from."
        : "How it ended was not kept."),
    proof,
    model.imported && model.metrics && " That is its file's word.",
    job && [" ", link(`jobs/${job.id}`, "Its job")],
  ];
}

export async function modelPage(place) {
  const model = await get(`/v1/models/${place.id}`);
  const related = (kind, id) => id && find(`/v1/${kind}/${id}`);
  const [dataset, job, parent] = await Promise.all([
    related("datasets", model.request.dataset_id),
    related("jobs", model.job_id),
    related("models", model.parent_id),
  ]);
  const origin = h("div");
  const showFacts = async () => {
    const aliases = (await get(`/v1/aliases?model_id=${model.id}`)).results.map(({ name }) => [
      link("aliases", name),
      " ",
    ]);
    fillWith(
      origin,
      facts([
        [
          "Table",
          dataset
            ? link(`datasets/${dataset.id}`, datasetName(dataset))
            : `${model.dataset_name ?? "A table"}, which is no longer here`,
        ],
        ["Training", training(model, job)],
        model.parent_id && [
          "Made from",
          parent ? link(`models/${parent.id}`, modelName(parent)) : "A model that is not stored here",
        ],
        ["Aliases", aliases.length ? aliases : "None"],
      ]),
    );
  };
  const tabs = tabsOf(model);
  const shown = tabs.find(([part]) => part === place.part) ?? tabs[0];
  const [content] = await Promise.all([shown[2]({ model, dataset, showFacts }, place), showFacts()]);
  const about = `Predicts ${model.target} · ${model.algorithm} · ${counted(model.size.terms, "term")} · ${when(model.created_at)} · `;
  return [
    heading(modelName(model), about, h("code", {}, model.id), tags(model.tags)),
    origin,
    tabBar("Model", `models/${model.id}`, tabs, shown),
    shown === tabs[0] && notices(model.warnings),
    content,
  ];
}
