// The cut-off on a slider over the ROC curve.

import { create } from "../api.js";
import { chart, dot, legend, line } from "../chart.js";
import { figures, fillWith, h, halves, hint, link, section, stack, styled, table } from "../dom.js";
import { count, exact, percent, short } from "../format.js";
import { fields, form, goAfter, input, nameInput, select } from "../forms.js";
import { ownFigures } from "./headlines.js";

/** The figures that can be typed: a title, and the entry that meets a value. Entries flag fewer and fewer rows. */
const AIMS = {
  sensitivity: [
    "Sensitivity, %",
    (entries, value) => entries.findLastIndex((own) => 100 * own.sensitivity >= value - 1e-9),
  ],
  specificity: [
    "Specificity, %",
    (entries, value) => entries.findIndex((own) => 100 * own.specificity >= value - 1e-9),
  ],
  positive_rate: [
    "Flagged, %",
    (entries, value) => entries.findIndex((own) => 100 * own.positive_rate <= value + 1e-9),
  ],
  probability: ["Risk, %", (entries, value) => entries.findIndex((own) => 100 * own.probability >= value - 1e-9)],
  cutoff: ["Score", (entries, value, side) => entries.findIndex((own) => side * own.cutoff >= side * value)],
};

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

/** 1 if the risk rises with the score, and else -1. */
const sideOf = (model) => (model.definition.rule.card?.output.risk.scaling ? -1 : 1);

const ownCutoff = ({ definition: { rule } }) => rule.card?.output.risk.cutoff ?? rule.linear?.threshold;

/** `cutoff` may lie a little before the entry's, which is then the first score from there that is listed. */
function rule(model, entry, cutoff) {
  if (cutoff == null)
    return entry.probability == null
      ? "Flag none of these rows"
      : `Flag a chance of ${short(100 * entry.probability)}% or more`;
  if (model.definition.rule.linear) return `Flag a sum of ${exact(cutoff)} or more`;
  const risk = cutoff === entry.cutoff ? `: a chance of ${short(100 * entry.probability)}% or more` : "";
  return `Flag a score of ${cutoff} or ${sideOf(model) < 0 ? "less" : "more"}${risk}`;
}

function counts(model, entries, index) {
  const [cleared, flagged] = [entries.slice(0, index), entries.slice(index)];
  const row = (title, side) => [title, count(sum(side, "cases")), count(sum(side, "rows") - sum(side, "cases"))];
  const other = model.classes.find((label) => label !== model.positive_class);
  const crossed = styled(
    "even",
    table(
      ["Rows", `#Truly “${model.positive_class}”`, `#Truly “${other}”`],
      [row("Flagged", flagged), row("Not flagged", cleared)],
    ),
  );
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

/** Folds have cards and scores of their own, so their cut-offs are none of this model's. */
function figuresOf(model) {
  const { metrics } = model;
  return ownFigures(metrics?.evaluation?.method === "folds" ? { metrics: { train: metrics.train } } : model);
}

/** The entries of `by_cutoff`. If the model's own cut-off flags none of the rows, it is added as the last. */
function entriesOf(score) {
  const entries = score.by_cutoff ?? [];
  if (entries.some((entry) => entry.chosen)) return entries;
  return [...entries, { chosen: true, rows: 0, cases: 0, positive_rate: 0, sensitivity: 0, specificity: 1 }];
}

/** Moves to the cut-off that meets a typed figure. `move` gets its index, and a score that was typed. */
function aimControls(model, entries, move) {
  const aims = Object.entries(AIMS).filter(
    ([name]) => entries[0][name] != null && !(name === "probability" && model.definition.rule.linear),
  );
  const aim = select(
    "Aim",
    "aim",
    aims.map(([name, [title]]) => [name, title]),
  );
  const [value, note] = [input("Figure", "figure", { type: "number", step: "any" }), hint()];
  const element = h("div", {}, fields(aim, value), note);
  element.oninput = () => {
    const wanted = value.control.valueAsNumber;
    const index = AIMS[aim.control.value][1](entries, wanted, sideOf(model));
    note.textContent = index < 0 && !Number.isNaN(wanted) ? "No cut-off meets that, so the slider has not moved." : "";
    const isAScore = aim.control.value === "cutoff" && (model.definition.rule.linear || Number.isInteger(wanted));
    if (index >= 0) move(index, isAScore ? wanted : undefined);
  };
  return { element, clear: () => ([value.control.value, note.textContent] = ["", ""]) };
}

/** The new model has the same points and the very cut-off that is shown. `picked` gives that score. */
function adoption({ model, dataset }, picked) {
  if (model.definition.rule.boxes)
    return hint("Boxes have no score to cut. To flag more rows, train again with classes that count equally.");
  if (model.definition.rule.linear && !dataset)
    return hint("A hyperplane's cut-off moves only with its training table, which has been deleted.");
  const submit = ({ name }) => {
    if (picked() === ownCutoff(model))
      throw new Error("That is the model's own cut-off. Move the slider, or type a figure.");
    const made = create(`/v1/models/${model.id}/adjust`, { decision: { score: picked() }, name });
    return goAfter(made.then(({ id }) => `models/${id}`));
  };
  const { holdout, time_column, group_column } = model.request.evaluation ?? {};
  const losesFigures = !dataset || Boolean(holdout && (time_column || group_column));
  const about = hint(
    "It gets the same points, and this cut-off. This model stays as it is.",
    losesFigures && " The new model will have no figures of its own until you test it on a table.",
  );
  return form(
    "Make a model with this cut-off",
    submit,
    nameInput("Name of the new model", { value: model.name }),
    about,
  );
}

export function cutoffTab(subject) {
  const { model } = subject;
  const own = figuresOf(model);
  if (!own) {
    const earlier = model.parent_id && [
      " Choose a cut-off on ",
      link(`models/${model.parent_id}/cutoff`, "the model that it was made from"),
      ".",
    ];
    return section("Cut-off", hint("This model was changed after training, and has no figures of its own.", earlier));
  }
  const entries = entriesOf(own.score);
  if (entries.length < 2 || entries[0].sensitivity == null || entries[0].specificity == null) {
    return section(
      "Cut-off",
      hint("This model has no figures for other cut-offs. It needs rows of both classes with more than one score."),
    );
  }
  // To the right more rows are flagged, as on the curve.
  const last = entries.length - 1;
  const slider = h("input", { type: "range", min: 0, max: last, "aria-label": "Cut-off" });
  const [plot, title, result] = [h("div"), h("p", { class: "lead" }), h("div")];
  const index = () => last - slider.valueAsNumber;
  let cutoff;
  const move = (to, typed) => {
    const entry = entries[to];
    slider.value = last - to;
    cutoff = typed ?? (entry.chosen ? ownCutoff(model) : entry.cutoff);
    const isOwn = entry.chosen && cutoff === ownCutoff(model);
    title.textContent =
      slider.ariaValueText = `${rule(model, entry, cutoff)}.${isOwn ? " That is the model's own cut-off." : ""}`;
    const nearest =
      !isOwn &&
      entry.cutoff != null &&
      cutoff !== entry.cutoff &&
      ` They are those of the next score that was measured, ${exact(entry.cutoff)}.`;
    fillWith(plot, curve(entries, entry, own.score));
    fillWith(result, counts(model, entries, to), hint(own.basis, nearest));
  };
  const aims = aimControls(model, entries, move);
  slider.oninput = () => {
    aims.clear();
    move(index());
  };
  move(entries.findIndex((entry) => entry.chosen));
  return halves(
    section("ROC curve", plot, slider, legend("The model's own cut-off", "The slider's"), aims.element),
    section(
      "At this cut-off",
      title,
      stack(
        result,
        adoption(subject, () => cutoff),
      ),
    ),
  );
}
