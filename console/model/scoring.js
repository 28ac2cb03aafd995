// Scoring a file, and saying how that went.

import { query, save, send } from "../api.js";
import { fillWith, h, hint, section } from "../dom.js";
import { count, counted } from "../format.js";
import { fields, form, input, more, optionInput, optionSelect, select } from "../forms.js";
import { layoutOptions } from "../pages/upload.js";
import { inWords, labelOf } from "../words.js";

const CELL = /(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n)/gy;

/** Counts the lines of the server's CSV. The last two cells of each are its warnings and its error. */
function tally(csv) {
  const found = { rows: -1, failed: 0, doubted: 0, example: "" };
  let before = "";
  for (const [, quoted, plain, end] of csv.matchAll(CELL)) {
    const cell = quoted ?? plain;
    // The first line is the header.
    if (end !== "," && ++found.rows > 0) {
      found.failed += Number(cell !== "");
      found.doubted += Number(before !== "");
      found.example ||= before.replaceAll('""', '"');
    }
    before = cell;
  }
  return found;
}

export function scoringSection(model) {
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
    const { rows, failed, doubted, example } = tally(await reply.clone().text());
    if (rows === 0) throw new Error(`${file.name} has no rows, so nothing was scored.`);
    await save(reply, name);
    const findings = [
      failed > 0 && ` ${counted(failed, "line")} could not be scored: see the column “error”.`,
      doubted > 0 &&
        ` ${count(doubted)} of ${counted(rows, "row")} got a warning: see the column “warnings”. The first is: ${inWords(example)}`,
    ];
    status.className = failed || doubted ? "notice" : "hint";
    fillWith(status, `Saved as ${name}, with ${counted(rows, "row")}.`, findings);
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
