// How good a model is, on its own rows or on another table.

import { badge, figures, fillWith, h, hint, notices, section, stack, styled, table } from "../dom.js";
import { count, datasetName, fixed, percent, risk, short } from "../format.js";
import { form } from "../forms.js";
import { evaluate, headlines, ownFigures, summarySection } from "./headlines.js";
import { columnsOf, datasetPicker } from "../pickers.js";
import { calibrationSection, decisionCurveSection, sizesSection } from "./plots.js";
import { stabilitySections } from "./stability.js";

/** With more classes, only the commonest mistakes are listed. */
const MOST_CROSSED = 4;
const MOST_MISTAKES = 12;
/** A grade's test fails below this p-value. */
const SIGNIFICANT = 0.05;

/** Under sampling weights a count has fractions. */
const rounded = (rows) => count(Math.round(rows));

function confusion(classes, counts) {
  if (classes.length <= MOST_CROSSED) {
    const crossed = styled(
      "even",
      table(
        ["Truly", ...classes.map((label) => `#Said “${label}”`)],
        counts.map((said, truly) => [classes[truly], ...said.map(rounded)]),
      ),
    );
    return [h("h3", {}, "Rows by true and predicted class"), crossed];
  }
  const pairs = counts.flatMap((row, truly) => row.map((rows, said) => ({ truly, said, rows })));
  const mistakes = pairs
    .filter(({ truly, said, rows }) => truly !== said && rows > 0)
    .sort((one, other) => other.rows - one.rows);
  const rows = mistakes
    .slice(0, MOST_MISTAKES)
    .map(({ truly, said, rows }) => [classes[truly], classes[said], rounded(rows)]);
  return rows.length > 0 && [h("h3", {}, "The commonest mistakes"), table(["Truly", "Said", "#Rows"], rows)];
}

function horizons(figures) {
  const row = ({ horizon, predicted, observed, brier }) => [
    String(horizon),
    percent(predicted),
    percent(observed),
    fixed(brier),
  ];
  return table(["By", "#Predicted", "#Kaplan-Meier", "#Brier score?"], figures.map(row));
}

function detailsSection(model, { title, score, basis }) {
  const doubt =
    score.confusion &&
    `The accuracy's 95% interval is ${score.accuracy_interval.map(percent).join(" to ")}, and always guessing the commonest class gives ${percent(score.majority_baseline)}.`;
  const ranking = score.score_auc_interval && ` The AUC's is ${score.score_auc_interval.map(fixed).join(" to ")}.`;
  const concordance =
    score.concordance_interval && `The 95% interval of C is ${score.concordance_interval.map(fixed).join(" to ")}.`;
  return section(
    title,
    figures(headlines(score)),
    hint(basis, " ", doubt, ranking, concordance),
    score.confusion && confusion(model.classes, score.confusion),
    score.by_horizon && horizons(score.by_horizon),
  );
}

function gradesSection(model, grades) {
  if (!grades?.length) return null;
  const spell = (value) => (model.definition.target.type === "rate" && value != null ? short(value) : risk(value));
  const test = ({ p_value: chance }) => {
    const text = chance == null ? "–" : chance < 0.001 ? "<0.001" : fixed(chance);
    return chance != null && chance < SIGNIFICANT ? badge("warning", text) : text;
  };
  const row = (own) => [own.grade, count(own.rows), spell(own.predicted), spell(own.observed), test(own)];
  const about = hint("A small p-value, by Jeffreys' test, says that the grade promises too low a risk.");
  return section("Grades", table(["Grade", "#Rows?", "#Predicted", "#Observed", "#p"], grades.map(row)), about);
}

function sections(model, own) {
  const { score } = own;
  return [
    detailsSection(model, own),
    gradesSection(model, score.by_grade),
    calibrationSection(model, score),
    decisionCurveSection(score),
  ];
}

export async function figuresTab({ model }) {
  const own = ownFigures(model);
  const ownView = () => (own ? sections(model, own) : summarySection(model));
  const [warnings, view] = [stack(), h("div", {}, ownView())];
  const picker = await datasetPicker([model.target, ...columnsOf(model)]);
  const submit = async (request) => {
    const title = `On ${datasetName(picker.chosen())}`;
    // If the test fails, no earlier table's figures may pass for this one's.
    fillWith(warnings);
    fillWith(view, ownView());
    const score = await evaluate(model, request);
    const basis = `On ${count(score.rows)} rows.${score.is_training_data ? " It was trained on them, so these figures flatter it." : ""}`;
    fillWith(warnings, score.warnings.length > 0 && notices(score.warnings));
    fillWith(view, sections(model, { title, score, basis }));
    scrollTo(0, 0);
  };
  const test = section("Test on another table", form("Test", submit, picker));
  return [warnings, h("div", { class: "flow" }, view, stabilitySections(model), sizesSection(model), test)];
}
