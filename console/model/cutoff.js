// The cut-off on a slider over the ROC curve.

import { chart, dot, legend, line } from "../chart.js";
import { figures, fillWith, h, halves, hint, section, table } from "../dom.js";
import { ownFigures } from "./figures.js";
import { count, exact, percent, short } from "../format.js";
import { form, goAfter } from "../forms.js";
import { submitRefit } from "./refit.js";

const sum = (entries, field) => entries.reduce((total, entry) => total + entry[field], 0);
const shareAxis = (title) => ({ title, range: [0, 100], format: (value) => `${value}%` });

function curve(entries, picked, own) {
  const [x, y] = [shareAxis("negative rows flagged"), shareAxis("positive rows flagged")];
  return chart({ label: "The ROC curve", width: 520, height: 380, x, y }, (place) => {
    const at = (entry) => place(100 * (1 - entry.specificity), 100 * entry.sensitivity);
    return {
      below: line("chance", [place(0, 0), place(100, 100)]),
      above: [line("first", [...entries.map(at), place(0, 0)]), dot("second", at(picked), 8), dot("first", at(own), 5)],
    };
  });
}

function rule(model, { cutoff, probability }) {
  const { card, linear } = model.definition.rule;
  const risk = `a chance of ${short(100 * probability)}% or more`;
  if (cutoff == null) return `Flag ${risk}`;
  return linear
    ? `Flag a sum of ${exact(cutoff)} or more`
    : `Flag a score of ${cutoff} or ${card.output.risk.scaling ? "less" : "more"}: ${risk}`;
}

function counts(model, entries, index) {
  const [cleared, flagged] = [entries.slice(0, index), entries.slice(index)];
  const row = (title, side) => [title, count(sum(side, "cases")), count(sum(side, "rows") - sum(side, "cases"))];
  const other = model.classes.find((label) => label !== model.positive_class);
  const crossed = table(
    ["Rows", `#Truly “${model.positive_class}”`, `#Truly “${other}”`],
    [row("Flagged", flagged), row("Not flagged", cleared)],
  );
  crossed.classList.add("even");
  const { sensitivity, specificity, ppv, positive_rate } = entries[index];
  const shares = [
    ["Sensitivity", sensitivity],
    ["Specificity", specificity],
    ["Flagged", positive_rate],
    ["Right when flagged", ppv],
  ];
  // The rows of a weighted sample are in other proportions than the figures.
  const isWeighted = model.definition.basis === "weighted_rows";
  return [figures(shares.map(([name, share]) => [name, percent(share)])), !isWeighted && crossed];
}

/** Folds have cards of their own, so the model itself has only the cut-off that flags the most similar share. */
function adoption({ model, dataset }, picked) {
  if (!model.definition.rule.card) return hint("To give this kind of model another cut-off, train it again with one.");
  if (!dataset) return hint("A model with another cut-off is fitted on the training table, which has been deleted.");
  if (!model.metrics?.train.by_cutoff) return hint("The model has no training figures to place a cut-off by.");
  const distance = (entry) => Math.abs(entry.positive_rate - picked.positive_rate);
  const own = model.metrics.train.by_cutoff.reduce((best, entry) => (distance(entry) < distance(best) ? entry : best));
  // Rounded down, so that the same rows still reach it.
  const decision = { min_sensitivity: Math.floor(1e4 * own.sensitivity) / 1e4 };
  const about = hint(
    `This model's nearest cut-off flags ${percent(own.positive_rate)} of its training rows, and finds ${percent(own.sensitivity)} of the positive ones. `,
    "The new model keeps the ranges, fits their points again, and finds at least as many.",
  );
  return form(
    "Make a model with this cut-off",
    () => goAfter(submitRefit(model, { dataset_id: dataset.id, decision, positive_class: model.positive_class })),
    about,
  );
}

export function cutoffTab(subject) {
  const { model } = subject;
  const own = ownFigures(model);
  const entries = own?.score.by_cutoff ?? [];
  if (entries.length < 2 || entries[0].sensitivity == null || entries[0].specificity == null) {
    return section(
      "Cut-off",
      hint(
        "This model has no figures for other cut-offs. It needs training rows of both classes with more than one score.",
      ),
    );
  }
  const chosen = entries.findIndex((entry) => entry.chosen);
  const nearest = entries.findLastIndex((entry) => entry.positive_rate >= own.score.positive_rate);
  // To the right more rows are flagged, as on the curve.
  const last = entries.length - 1;
  const slider = h("input", {
    type: "range",
    min: 0,
    max: last,
    value: last - (chosen < 0 ? Math.max(nearest, 0) : chosen),
    "aria-label": "Cut-off",
  });
  const [plot, title, result] = [h("div"), h("p", { class: "lead" }), h("div")];
  const index = () => last - slider.valueAsNumber;
  slider.oninput = () => {
    title.textContent = slider.ariaValueText = rule(model, entries[index()]);
    fillWith(plot, curve(entries, entries[index()], own.score));
    fillWith(result, counts(model, entries, index()), hint(own.basis), adoption(subject, entries[index()]));
  };
  slider.oninput();
  return halves(
    section("ROC curve", plot, slider, legend("The model's own cut-off", "The slider's")),
    section("At this cut-off", title, result),
  );
}
