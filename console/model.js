// A model: its rules, how good it is, a row to try, and its exports.

import { get, query, send } from "./api.js";
import { attempt, errorBox, h, heading, hint, input, notices, section, when } from "./dom.js";
import { figuresSection, sizesSection } from "./figures.js";
import { rulesSection } from "./rules.js";
import { scatterSection } from "./scatter.js";
import { trialSection } from "./trial.js";

const DOWNLOADS = [
  ["Text", "txt", () => "rules"],
  ["Markdown", "md", () => "rules?format=markdown"],
  ["LaTeX", "tex", () => "rules?format=latex"],
  ["JSON", "json", () => "export?format=json"],
  ["Python", "py", () => "export?format=python"],
  ["ONNX", "onnx", () => "export?format=onnx"],
  ["SQLite", "sql", (table) => `export?${query({ format: "sql", table })}`],
  ["PostgreSQL", "sql", (table) => `export?${query({ format: "sql", table, dialect: "postgresql" })}`],
];

function downloads(model) {
  const [errors, table] = [errorBox(), input("Table to score, for SQL", "table", { value: "data" })];
  const buttons = DOWNLOADS.map(([name, ending, route]) => {
    // A plain link could not carry the API key.
    const save = async () => {
      const reply = await send("GET", `/v1/models/${model.id}/${route(table.control.value)}`);
      const href = URL.createObjectURL(await reply.blob());
      h("a", { href, download: `model.${ending}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    };
    return h("button", { class: "secondary", onclick: (event) => attempt(event.target, errors, save) }, name);
  });
  return section("Download", h("div", { class: "stack" }, h("div", { class: "actions" }, buttons), table, errors), hint("Each gives the same label as the server, on every row."));
}

/** Up to a thousand rows from all over the training table, or none if it has been deleted. */
async function trainingRows(model) {
  const path = `/v1/datasets/${model.request.dataset_id}`;
  const dataset = model.imported ? null : await get(path).catch(() => null);
  if (!dataset) return [];
  const pages = dataset.rows > 1000 ? 5 : 1;
  const starts = Array.from({ length: pages }, (_, page) => Math.floor((page * dataset.rows) / pages));
  return (await Promise.all(starts.map((after) => get(`${path}/rows?after=${after}&limit=${1000 / pages}`)))).flatMap((page) => page.results);
}

export async function modelPage(id) {
  const model = await get(`/v1/models/${id}`);
  const path = `/v1/models/${model.id}/rules`;
  const [rules, text, rows] = await Promise.all([get(`${path}?format=json`), send("GET", path).then((reply) => reply.text()), trainingRows(model)]);
  const job = model.job_id && [" · ", h("a", { href: `#/jobs/${model.job_id}` }, "its job")];
  return [
    heading(`Model for ${model.target}`, `${model.algorithm} · ${model.size.terms} ${model.size.terms === 1 ? "term" : "terms"} · ${when(model.created_at)} · `, h("code", {}, model.id), job),
    notices(model.warnings),
    h("div", { class: "columns" },
      h("div", { class: "stack" }, rulesSection(rules, text), scatterSection(rules, rows), trialSection(model, rows[0])),
      h("div", { class: "stack" }, figuresSection(model), sizesSection(model), downloads(model))),
  ];
}
