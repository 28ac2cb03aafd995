// The first page: drop a file, or go back to earlier work.

import { get, post, query } from "./api.js";
import { attempt, badge, count, errorBox, h, heading, hint, input, percent, section, select, table, when } from "./dom.js";

const DETECT = ["", "Detect"];

function readingOptions() {
  return h("details", {}, h("summary", {}, "Reading options"), h("div", { class: "fields" },
    select("Delimiter", "delimiter", [DETECT, ...["comma", "semicolon", "tab", "pipe", "space"].map((name) => [name, name])]),
    select("First row", "header", [DETECT, ["true", "Names"], ["false", "Data"]]),
    select("Decimal mark", "decimal", [DETECT, ["point", "Point: 1.5"], ["comma", "Comma: 1,5"]]),
    select("Dates", "dates", [DETECT, ["dmy", "Day first"], ["mdy", "Month first"]]),
    select("Broken lines", "bad_rows", [["", "Refuse the file"], ["skip", "Leave them out"]]),
    input("Lines above the table", "skip_rows", { type: "number", min: 0 }),
    input("Also missing", "also_missing", { placeholder: "-999,pending" }),
    input("Only these are missing", "missing", { placeholder: "?" }),
    input("Column types", "types", { placeholder: "zip:category" }),
    input("Encoding", "encoding", { placeholder: "windows-1252" }),
    input("Sheet", "sheet")));
}

function uploader() {
  const [chooser, errors, options] = [h("input", { type: "file" }), errorBox(), readingOptions()];
  const retry = h("button", { hidden: true }, "Read the file again");
  const status = h("p", { class: "hint", role: "status" });
  const zone = h("label", { class: "drop" }, h("strong", {}, "Drop a table here"), "CSV, Excel, OpenDocument, JSON, Parquet or Arrow", chooser);
  const form = h("form", {}, zone, status, errors, options, h("div", { class: "actions" }, retry));
  const upload = async (event) => {
    event.preventDefault();
    const [file] = chooser.files;
    if (!file) return;
    status.textContent = `Reading ${file.name}…`;
    await attempt(retry, errors, async () => {
      const filled = [...new FormData(form)].filter(([, value]) => value !== "");
      location.hash = `#/datasets/${(await post(`/v1/datasets?${query([["name", file.name], ...filled])}`, file)).id}`;
    });
    status.textContent = "";
    // A refusal names the option that settles it.
    if (errors.textContent) [options.open, retry.hidden] = [true, false];
  };
  form.onsubmit = chooser.onchange = upload;
  zone.ondragover = zone.ondragleave = (event) => {
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
  };
  zone.ondrop = (event) => {
    zone.classList.remove("over");
    chooser.files = event.dataTransfer.files;
    upload(event);
  };
  return h("section", {}, form);
}

const list = (title, titles, rows) => section(title, rows.length ? table(titles, rows) : hint("None yet."));
const link = (kind, thing, text) => h("a", { href: `#/${kind}/${thing.id}` }, text);

export async function homePage() {
  const latest = async (kind) => (await get(`/v1/${kind}?order=newest&limit=10`)).results;
  const [datasets, jobs, models] = await Promise.all(["datasets", "jobs", "models"].map(latest));
  const modelRow = (model) => [link("models", model, model.target), model.algorithm, model.size.terms, percent(model.metrics?.train.accuracy), percent(model.metrics?.evaluation?.accuracy), when(model.created_at)];
  return [
    heading("Classifiers small enough to read", "Upload a table, train a model, and get rules that anyone can apply with a pencil."),
    uploader(),
    list("Latest models", ["Predicts", "Algorithm", "#Terms", "#Training accuracy", "#On unseen rows", "Made"], models.map(modelRow)),
    h("div", { class: "columns" },
      list("Latest tables", ["Name", "#Rows", "#Columns"], datasets.map((dataset) => [link("datasets", dataset, dataset.name || "Unnamed"), count(dataset.rows), dataset.columns.length])),
      list("Latest jobs", ["Target", "Algorithm", "Status"], jobs.map((job) => [link("jobs", job, job.target), job.algorithm, badge(job.status)]))),
  ];
}
