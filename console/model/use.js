// Putting a model to use: scoring a file, its names, the report and the exports.

import { aliasSection } from "../pages/aliases.js";
import { query, save, send } from "../api.js";
import { deleteButton } from "../dialogs.js";
import { actions, h, halves, hint, section, stack } from "../dom.js";
import { fileStem, modelName } from "../format.js";
import { button, errorBox, fields, form, input, more, nameInput, select, tick } from "../forms.js";
import { scoringSection } from "./scoring.js";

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

function downloadSection(model) {
  const errors = errorBox();
  const download = async (route, ending) =>
    save(await send("GET", `/v1/models/${model.id}/${route}`), fileStem(model) + ending);
  const hasScore = model.positive_class != null && !model.definition.rule.boxes;
  const flagged = model.definition.rule.card?.output.survival?.cutoff ? ",flagged" : "";
  const others = { amount: "value", survival: `risks,score${flagged}`, rate: "value,score" };
  const outputs = others[model.definition.target.type] ?? (hasScore ? "label,score,probability" : "label,probability");
  const sql = ({ table, dialect, typed }) =>
    download(
      `export?${query({ format: "sql", table, dialect, typed, outputs: outputs + (model.definition.grades?.length ? ",grade" : "") })}`,
      `-${dialect}.sql`,
    );
  return section(
    "Download",
    stack(
      h(
        "div",
        {},
        actions(
          button("Report", errors, () => download("report", "-report.html"), {}),
          model.definition.rule.card &&
            button("Form to tick", errors, () => download("report?format=form", "-form.html")),
        ),
        hint(
          "The report is one page to file or to print: the rules, the data behind them, their figures, and what was proven.",
        ),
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

function renamingSection(model, reload) {
  const rename = async ({ name }) => {
    if (!name) throw new Error("Give it a name that is more than spaces.");
    await send("PATCH", `/v1/models/${model.id}`, { name });
    reload();
  };
  return section("Rename", form("Rename", rename, nameInput("Name", { value: model.name, required: true })));
}

export function useTab({ model, showFacts }, { reload }) {
  const remove = deleteButton(
    { kind: "models", id: model.id, noun: "model", name: modelName(model) },
    "Its rules and its counts of drift are erased, and calls to it will fail.",
  );
  const left = stack(scoringSection(model), aliasSection(model, showFacts));
  return [halves(left, stack(downloadSection(model), renamingSection(model, reload))), remove];
}
