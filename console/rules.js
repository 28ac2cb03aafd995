// A model's rules. Cards for two classes become tables; the other kinds are shown as the server prints them.

import { count, h, hint, section, table } from "./dom.js";

const signed = (points) => (points > 0 ? `+${points}` : String(points));

/** An edited model's counts are not its own, so their column is left out. */
function card(scorecard, hasCounts) {
  const shown = (cells) => (hasCounts ? cells : cells.slice(0, -1));
  const rows = scorecard.rows.map(({ depth, when, points }) => [
    h("code", { style: `margin-left: ${1.2 * depth}em` }, when),
    h("strong", {}, points.map(signed)),
  ]);
  const totals = scorecard.totals.map(({ from, to, risk }) => [
    from === to ? from : `${from} to ${to}`,
    `${risk.percent}%`,
    h("div", { class: "bar" }, h("div", { style: `width: ${risk.percent}%` })),
    `${count(risk.cases)} of ${count(risk.rows)}`,
  ]);
  const isPositive = (band) => scorecard.cutoff != null && scorecard.totals[band].from >= scorecard.cutoff;
  return [
    scorecard.cutoff == null && h("h3", {}, `Card for ${scorecard.class}`, scorecard.weight !== 1 && `, weight ${scorecard.weight}`),
    rows.length > 0 && table(["When", "#Points"], rows),
    table(shown(["#Total", `#Chance of ${scorecard.class}`, "", "#In training"]), totals.map(shown), isPositive),
  ];
}

export function rulesSection(rules, text) {
  const scorecards = rules.additive?.cutoff == null ? rules.scorecards : [{ ...rules.additive, class: rules.positive_class }];
  if (!scorecards) return section(rules.additive ? "Card" : rules.boxes ? "Boxes" : "Hyperplane", h("pre", { tabindex: 0 }, text));
  const paragraphs = text.trim().split("\n\n");
  const hasRows = scorecards.some((scorecard) => scorecard.rows.length > 0);
  const cards = scorecards.map((scorecard) => card(scorecard, rules.basis !== "edited"));
  return section("Scorecard", h("p", { class: "lead" }, paragraphs[0]), cards, hasRows && hint(paragraphs.at(-1)));
}
