// A job that fits a card's points again.

import { find, post } from "../api.js";

/** It is tested as the model was, unless that took a table which has been deleted. Resolves to the job's page. */
export async function submitRefit(model, fields) {
  const { target, name, tags, request } = model;
  const testTable = request.evaluation?.dataset_id;
  const evaluation = testTable && !(await find(`/v1/datasets/${testTable}`)) ? undefined : request.evaluation;
  return `jobs/${(await post("/v1/jobs", { refit: model.id, target, name, tags, evaluation, ...fields })).id}`;
}
