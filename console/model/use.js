// Putting a model to use: scoring a file, an alias, the report and the exports.

import { aliasSection } from "../pages/aliases.js";
import { query, save, send } from "../api.js";
import { actions, h, halves, hint, section, stack } from "../dom.js";
import { counted, fileStem } from "../format.js";
import {
  button,
  deleteButton,
  errorBox,
  fields,
  form,
  input,
  more,
  optionInput,
  optionSelect,
  select,
  tick,
} from "../forms.js";
import { layoutOptions } from "../pages/upload.js";
import { labelOf } from "../words.js";

const DOWNLOADS = [
  ["Text", "txt", "rules"],
  ["Markdown", "md", "rules?format=markdown"],
  ["Ranges as CSV", "csv", "rules?format=csv"],
  ["LaTeX", "tex", "rules?format=latex"],
  ["JSON", "json", "export?format=json"],
  ["Python", "py", "export?format=python"],
  ["ONNX", "onnx", "export?format=onnx"],
  ["PMML", "pmml", "export?format=pmml"],
];
const DIALECTS = [
  ["sqlite", "SQLite"],
  ["postgresql", "PostgreSQL"],
  ["duckdb", "DuckDB"],
  ["spark", "Spark"],
];

/** A row's last cell is its error. Quoted cells may hold line ends. */
function failuresIn(csv) {
  const lines = csv
    .replace(/"[^"]*"/g, "text")
    .trimEnd()
    .split("\n");
  return lines.slice(1).filter((line) => !line.endsWith(",")).length;
}

function scoringSection(model) {
  const status = h("p", { class: "hint", role: "status" });
  const outcomes = model.classes.length ? model.classes : ["higher", "lower"];
  const reasons = select(labelOf("reasons_for"), "reasons_for", [
    ["", "None"],
    ...outcomes.map((outcome) => [outcome, `For “${outcome}”`]),
  ]);
  const submit = async ({ file, ...options }) => {
    status.textContent = "";
    const reply = await send("POST", `/v1/models/${model.id}/predict?${query(options)}`, file, {
      headers: { accept: "text/csv" },
    });
    const name = `${file.name.replace(/\.[^.]*$/, "")}-scored.csv`;
    const failures = options.on_error ? failuresIn(await reply.clone().text()) : 0;
    await save(reply, name);
    status.className = failures ? "notice" : "hint";
    const outcome = failures
      ? `. ${counted(failures, "row")} could not be scored: see its last column.`
      : ", with a line for each row.";
    status.textContent = `Saved as ${name}${outcome}`;
  };
  const needed =
    model.features.length > 0 &&
    hint(`It needs the columns ${model.features.map((feature) => feature.name).join(", ")}.`);
  return section(
    "Score a file",
    form(
      "Score",
      submit,
      input("File to score", "file", { type: "file", required: true }),
      needed,
      fields(optionInput("id_column"), model.definition.rule.card && reasons),
      more("Reading options", fields(layoutOptions(), optionSelect("on_error", "Refuses the file"))),
    ),
    status,
  );
}

function downloadSection(model) {
  const errors = errorBox();
  const download = async (route, ending) =>
    save(await send("GET", `/v1/models/${model.id}/${route}`), fileStem(model) + ending);
  const hasScore = model.positive_class != null && !model.definition.rule.boxes;
  const flagged = model.definition.rule.card?.output.survival?.cutoff ? ",flagged" : "";
  const others = { amount: "value", survival: `risks,score${flagged}`, rate: "value,score" };
  const outputs = others[model.definition.target.type] ?? (hasScore ? "label,score,probability" : "label,probability");
  const sql = ({ table, dialect, typed }) =>
    download(`export?${query({ format: "sql", table, dialect, typed, outputs })}`, `-${dialect}.sql`);
  return section(
    "Download",
    stack(
      h(
        "div",
        {},
        actions(button("Report", errors, () => download("report", "-report.html"), {})),
        hint("One page to file or to print: the rules, the data behind them, their figures, and what was proven."),
      ),
      h(
        "div",
        {},
        actions(
          DOWNLOADS.filter(([, ending]) => ending !== "csv" || model.definition.rule.card).map(
            ([name, ending, route]) => button(name, errors, () => download(route, `.${ending}`)),
          ),
        ),
        hint("Each gives the same answer as the server, on every row."),
      ),
      errors,
      more(
        "As SQL",
        form(
          "Download SQL",
          sql,
          fields(
            select("Database", "dialect", DIALECTS),
            input("Table to score", "table", { value: "data", required: true }),
          ),
          tick("Its columns have the right types already", { name: "typed", value: "true" }),
        ),
      ),
    ),
  );
}

export function useTab({ model, showFacts }) {
  const remove = deleteButton(
    "models",
    model.id,
    "model",
    "Its rules and its counts of drift are erased, and calls to it get a 404.",
  );
  return [halves(stack(scoringSection(model), aliasSection(model, showFacts)), stack(downloadSection(model))), remove];
}
