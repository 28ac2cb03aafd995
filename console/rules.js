// A model's rules. Scorecards become tables; the other kinds are shown as the server prints them.

import { count, h, hint, section, table } from "./dom.js";

const signed = (points) => (points > 0 ? `+${points}` : String(points));

function card(scorecard) {
  const conditions = scorecard.conditions.map((condition) => [h("strong", {}, signed(condition.points)), h("code", {}, condition.text), count(condition.training_rows)]);
  const totals = scorecard.totals.map(({ from, to, risk }) => [
    from === to ? from : `${from} to ${to}`,
    `${risk.percent}%`,
    h("div", { class: "bar" }, h("div", { style: `width: ${risk.percent}%` })),
    `${count(risk.cases)} of ${count(risk.rows)}`,
  ]);
  return [
    scorecard.cutoff == null && h("h3", {}, `Card for ${scorecard.class}`, scorecard.weight !== 1 && `, weight ${scorecard.weight}`),
    conditions.length > 0 && table(["#Points", "When", "#Training rows"], conditions),
    table(["#Total", `#Chance of ${scorecard.class}`, "", "#In training"], totals, (band) => scorecard.cutoff != null && scorecard.totals[band].from >= scorecard.cutoff),
  ];
}

export function rulesSection(rules, text) {
  if (!rules.scorecards) return section(rules.boxes ? "Boxes" : "Hyperplane", h("pre", { tabindex: 0 }, text));
  const paragraphs = text.trim().split("\n\n");
  const hasConditions = rules.scorecards.some((scorecard) => scorecard.conditions.length > 0);
  return section("Scorecard", h("p", { class: "lead" }, paragraphs[0]), rules.scorecards.map(card), hasConditions && hint(paragraphs.at(-1)));
}
