// The form that submits a job.

import { post } from "./api.js";
import { form, h, input, select } from "./dom.js";

const ALGORITHMS = [["cpnet", "Scorecard (CPNet)"], ["additive", "Card that ranks risk (additive)"], ["regression", "Card for an amount"], ["hyperplane", "One hyperplane"], ["hypercube", "Boxes (hypercube)"]];

const whole = (label, name, placeholder) => input(label, name, { type: "number", min: 1, placeholder });

function parameters(algorithm) {
  const engine = select("Engine", "engine", [["", "Fast"], ["milp", "The paper's, on CBC"]]);
  if (algorithm === "cpnet") return [whole("Most terms", "max_terms", "8"), select("Aim", "objective", [["", "Fewest errors"], ["log_loss", "Rank the risk"]])];
  if (algorithm === "additive" || algorithm === "regression") return [whole("Most terms", "max_terms", "8")];
  if (algorithm === "hyperplane") return [whole("Most columns", "max_features", "all"), engine];
  return [
    whole("Most boxes", "max_boxes", "12"),
    select("Shape", "boxes", [["", "Tight ranges"], ["cells", "Plain rules"]]),
    select("Axes", "projection", [["", "The columns"], ["lda", "Discriminants"], ["pca", "Components"], ["auto", "Whichever is best"]]),
  ];
}

/** `features` gives the names of the columns that are ticked. */
export function trainingForm(dataset, features) {
  const names = dataset.columns.map((column) => [column.name, column.name]);
  const algorithm = select("Kind of model", "algorithm", ALGORITHMS);
  const own = h("div", { class: "fields" }, parameters("cpnet"));
  algorithm.onchange = (event) => own.replaceChildren(...parameters(event.target.value));
  const submit = async ({ target, algorithm, folds, time_limit_s, class_weights, positive_class, ...params }) => {
    const typed = Object.entries(params).map(([name, value]) => [name, name.startsWith("max_") ? Number(value) : value]);
    const job = await post("/v1/jobs", {
      dataset_id: dataset.id,
      target,
      ...(algorithm === "regression" ? { task: algorithm } : { algorithm }),
      params: Object.fromEntries(typed),
      features: features().filter((name) => name !== target),
      positive_class,
      class_weights,
      time_limit_s: time_limit_s && Number(time_limit_s),
      evaluation: folds && { folds: Number(folds) },
    });
    location.hash = `#/jobs/${job.id}`;
  };
  return form("Train", submit,
    select("Column to predict", "target", names, names.at(-1)[0]),
    algorithm,
    own,
    h("div", { class: "fields" },
      select("Test on unseen rows", "folds", [["5", "5 folds"], ["10", "10 folds"], ["", "No"]]),
      input("Time limit in seconds", "time_limit_s", { type: "number", min: 0.1, step: "any", placeholder: "60" }),
      select("Classes count", "class_weights", [["", "By their rows"], ["balanced", "Equally"]]),
      input("Positive class", "positive_class", { placeholder: "automatic" })));
}
