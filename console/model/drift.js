// How the rows that a model scores differ from its training rows.

import { find, get, post, put, query } from "../api.js";
import { chart, dot, legend, line, padded } from "../chart.js";
import { confirmed } from "../dialogs.js";
import {
  actions,
  badge,
  breakable,
  figures,
  fillWith,
  h,
  halves,
  hint,
  link,
  notices,
  section,
  stack,
} from "../dom.js";
import { count, counted, datasetName, fixed, percent, spelled } from "../format.js";
import { button, errorBox, fields, form, input } from "../forms.js";
import { columnsOf, datasetPicker } from "../pickers.js";

const [SOME_SHIFT, LARGE_SHIFT] = [0.1, 0.25];
const DAY_MS = 86_400_000;

function verdict(psi) {
  if (psi == null) return null;
  return psi < SOME_SHIFT
    ? badge("succeeded", "stable")
    : psi <= LARGE_SHIFT
      ? badge("warning", "some shift")
      : badge("failed", "large shift");
}

function shares(bins) {
  const most = Math.max(...bins.flatMap((bin) => [bin.share, bin.reference_share]));
  const bar = (kind, share) => h("i", { class: kind, style: `width: ${(100 * share) / most}%` });
  const row = (bin) =>
    h(
      "li",
      {},
      h("span", {}, bin.text),
      h("span", {}, bar("first", bin.reference_share), bar("second", bin.share)),
      h("b", {}, `${percent(bin.reference_share)} → ${percent(bin.share)}`),
    );
  return h("ul", { class: "bars paired" }, bins.map(row));
}

function oddities({ missing, unseen, below_range, above_range }) {
  const kinds = [
    [missing, "missing"],
    [unseen, "with a level that training never saw"],
    [below_range, "below the training range"],
    [above_range, "above the training range"],
  ];
  return hint(
    kinds
      .filter(([rows]) => rows > 0)
      .map(([rows, what]) => `${counted(rows, "row")} ${what}.`)
      .join(" "),
  );
}

function byDay(days) {
  const places = days
    .filter((day) => day.score_psi != null)
    .map((day) => [Date.parse(day.day) / DAY_MS, day.score_psi]);
  if (places.length < 2) return null;
  const x = {
    title: "day",
    range: padded(
      places.map(([day]) => day),
      0,
    ),
    format: (day) => (Number.isInteger(day) ? spelled({ type: "date" }, day) : ""),
    tickRoom: 120,
  };
  const y = { title: "PSI of the score", range: [0, 1.1 * Math.max(LARGE_SHIFT, ...places.map(([, psi]) => psi))] };
  return chart({ label: "The score's PSI by day", width: 520, height: 220, x, y }, (place) => ({
    below: line(
      "chance",
      x.range.map((day) => place(day, LARGE_SHIFT)),
    ),
    above: [
      line(
        "first",
        places.map((at) => place(...at)),
      ),
      places.map((at) => dot("first", place(...at), 3)),
    ],
  }));
}

async function tableLink(id) {
  const dataset = await find(`/v1/datasets/${id}`);
  return dataset ? link(`datasets/${id}`, datasetName(dataset)) : "a table that has been deleted";
}

async function report(drift, model) {
  const { reference, dataset_id: id } = drift;
  const period = id ? ["in ", await tableLink(id)] : `scored from ${drift.from} to ${drift.to} (UTC)`;
  const basis = reference && [
    ` The reference is ${counted(reference.rows, "row")} of `,
    await tableLink(reference.dataset_id),
    reference.dataset_id === model.request.dataset_id ? ", on which the model was trained." : ".",
  ];
  if (!drift.rows) return [notices(drift.warnings), section("Drift", hint("No row was ", period, ".", basis))];
  const column = (own, index) =>
    h(
      "details",
      { open: index === 0 },
      h("summary", {}, breakable(own.name), h("span", {}, ` PSI ${fixed(own.psi)} `, verdict(own.psi))),
      shares(own.bins),
      oddities(own),
    );
  const key = () => legend("Reference", "These rows");
  const summary = figures([
    ["Rows", count(drift.rows)],
    ["PSI of the score", [fixed(drift.score_psi), " ", verdict(drift.score_psi)]],
  ]);
  return [
    notices(drift.warnings),
    halves(
      section(
        "Score",
        summary,
        hint("The rows ", period, ".", basis),
        shares(drift.score_bins),
        key(),
        byDay(drift.days),
      ),
      section(
        "Columns, by their shift",
        drift.columns.toSorted((one, other) => other.psi - one.psi).map(column),
        key(),
      ),
    ),
  ];
}

export async function driftTab({ model }, { reload }) {
  const path = `/v1/models/${model.id}/drift`;
  const [first, picker, errors] = [await get(path), await datasetPicker(columnsOf(model)), errorBox()];
  const view = stack(await report(first, model));
  const show = async (pending) => {
    fillWith(view);
    fillWith(view, await report(await pending, model));
    view.scrollIntoView({ block: "nearest" });
  };
  const days = fields(
    input("From", "from", { type: "date", value: first.from }),
    input("To", "to", { type: "date", value: first.to }),
  );
  const setReference = async () => {
    if (!picker.control.reportValidity()) return;
    const question = `Measure drift against “${datasetName(picker.chosen())}”?`;
    if (!(await confirmed(question, "Replace", "It takes the place of the present reference, also for past days.")))
      return;
    await put(`${path}/reference`, { dataset_id: picker.control.value });
    reload();
  };
  const ofTable = form("Show its drift", (request) => show(post(path, request)), picker, errors);
  ofTable.lastChild.replaceWith(
    actions([...ofTable.lastChild.children], button("Make it the reference", errors, setReference)),
  );
  return [
    view,
    halves(
      section(
        "Other days",
        form("Show these days", (period) => show(get(`${path}?${query(period)}`)), days),
      ),
      section("A stored table", ofTable),
    ),
  ];
}
