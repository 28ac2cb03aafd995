// What each column alone tells of the target.

import { post } from "../api.js";
import { breakable, columns, fillWith, h, hint, notices, section, stack, styled, table } from "../dom.js";
import { count, percent, risk, short } from "../format.js";
import { conditions, fields, form, more, remember, select } from "../forms.js";
import { outcomeControls, outcomeRequest } from "./outcome.js";

const KINDS = [
  ["risk", "Classes"],
  ["amount", "An amount"],
  ["survival", "A time to an event"],
  ["rate", "A rate"],
];
const RATE_TITLES = { amount: "#Mean", survival: "#Events per unit of time", rate: "#Rate" };

function binsTable({ bins }, { classes }, need) {
  const start = (bin) => [bin.text, count(bin.rows)];
  if (classes.length > 2) {
    const shares = (bin) =>
      bin.rate_by_class.map((share, index) => [classes[index], share]).sort((one, other) => other[1] - one[1]);
    const commonest = (bin) =>
      shares(bin)
        .slice(0, 3)
        .filter(([, share]) => share > 0)
        .map(([label, share]) => `${label} ${percent(share)}`);
    return table(
      ["Value", "#Rows", "Commonest classes"],
      bins.map((bin) => [...start(bin), commonest(bin).join(", ")]),
    );
  }
  const figure = (value) => (value == null ? "–" : short(value));
  const evidence = (bin) => (need === "amount" ? figure(bin.woe) : (bin.woe?.toFixed(2) ?? "–"));
  const row = (bin) => [...start(bin), (RATE_TITLES[need] ? figure : risk)(bin.rate), evidence(bin)];
  const titles = [RATE_TITLES[need] ?? "#Rate", need === "amount" ? "#From the mean" : "#Weight of evidence"];
  return table(["Value", "#Rows", ...titles], bins.map(row));
}

function results(screened, need) {
  const most = screened.columns[0]?.information_value || 1;
  const entry = (column, index) => {
    const bar = h("i", { style: `width: ${(100 * column.information_value) / most}%` });
    const value = need === "amount" ? short(column.information_value) : column.information_value.toFixed(3);
    const summary = h(
      "summary",
      {},
      h("span", { class: "ranked" }, h("span", {}, breakable(column.name)), h("span", {}, bar), h("b", {}, value)),
    );
    const missing = column.missing_share > 0 && hint(`${percent(column.missing_share)} of the rows have no value.`);
    return h("details", { open: index === 0 }, summary, binsTable(column, screened, need), missing);
  };
  const cases = screened.positive_class != null && ` The cases are “${screened.positive_class}”.`;
  const about = hint(
    `Each column alone against ${screened.target}, over ${count(screened.rows)} rows.`,
    cases,
    " Open one for its ranges.",
  );
  return [
    notices(screened.warnings),
    section("Columns, by their information value", about, screened.columns.map(entry)),
  ];
}

export function screeningTab(dataset) {
  const { only, apply } = conditions();
  const controls = outcomeControls(dataset, only);
  const view = stack(
    section(
      "Columns, by their information value",
      hint("Screening ranks every column by what it alone tells of the target. It trains nothing."),
    ),
  );
  const submit = async (filled) => {
    fillWith(view);
    fillWith(view, results(await post(`/v1/datasets/${dataset.id}/screen`, outcomeRequest(filled)), filled.need));
  };
  const settings = more("More settings", fields(controls.specialValues, controls.more));
  const element = form("Screen", submit, select("The target is", "need", KINDS), controls.main, settings);
  remember(`training-${dataset.id}`, element, apply);
  return styled("narrow-first", columns(section("Screen the columns", element), view));
}
