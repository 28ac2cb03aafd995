// One column of a card as a table whose ranges or groups can be changed.

import { actions, badge, breakable, fillWith, h, hint, table } from "../dom.js";
import { signed } from "../format.js";

const INPUT_TYPES = { number: "number", date: "date", datetime: "text" };

export const startOf = ({ when }) => ["from", "over"].find((key) => when[key] !== undefined);
const isRange = (attribute) => attribute.when === "lowest" || startOf(attribute);

export function titleOf({ column, sum }) {
  const term = ({ column, coefficient }) => `${{ 1: "", "-1": "-" }[coefficient] ?? `${coefficient} × `}${column}`;
  return column ?? sum.map(term).join(" + ").replaceAll("+ -", "− ");
}

/** What tells a row of the table from all others: its cells, and for a range also where it ends. */
function extentOf(attribute, attributes) {
  if (!isRange(attribute)) return JSON.stringify(attribute.when.levels?.toSorted() ?? attribute.when);
  return JSON.stringify([attribute.when, nextRange(attribute, attributes)?.when]);
}

function nextRange(attribute, attributes) {
  const start = (own) => own.when[startOf(own)];
  const later = attributes.filter(
    (own) => startOf(own) && start(own) !== "" && (attribute.when === "lowest" || start(own) > start(attribute)),
  );
  return later.reduce((least, own) => (least && start(least) <= start(own) ? least : own), null);
}

/** A row has points only while it is one of the model's own. `original` is the model's characteristic, if any. */
function pointsOf(attribute, { attributes }, original) {
  const extent = extentOf(attribute, attributes);
  const same = original?.attributes.find((own) => extentOf(own, original.attributes) === extent);
  return same ? same.points.map(signed).join(" / ") : badge("warning", "new");
}

function otherRows(characteristic, original) {
  const text = ({ when }) => (when.special === undefined ? when : `code ${when.special}`);
  const others = characteristic.attributes.filter((own) => !isRange(own) && !own.when.levels);
  return others.map((own) => [text(own), pointsOf(own, characteristic, original), ""]);
}

function endOf(attribute, attributes) {
  const next = nextRange(attribute, attributes);
  const end = next && `${startOf(next) === "from" ? "under" : "at most"} ${next.when[startOf(next)]}`;
  if (attribute.when === "lowest") return end ?? "any value";
  return end ? `to ${end}` : "up";
}

function rangesTable(characteristic, original, type) {
  const { attributes } = characteristic;
  const view = h("div");
  let cells = [];
  // Typing changes only the texts, so that the focus stays.
  const showTexts = () =>
    cells.forEach(({ attribute, end, points }) => {
      end.textContent = endOf(attribute, attributes);
      fillWith(points, pointsOf(attribute, characteristic, original));
    });
  const row = ({ attribute, end, points }) => {
    const key = startOf(attribute);
    if (!key) return [end, points, ""];
    const start = h("input", {
      type: INPUT_TYPES[type],
      step: "any",
      required: true,
      value: attribute.when[key],
      "aria-label": "Start of the range",
    });
    start.oninput = () => {
      attribute.when[key] = type === "number" && start.value !== "" ? Number(start.value) : start.value;
      showTexts();
    };
    const join = () => {
      attributes.splice(attributes.indexOf(attribute), 1);
      show();
      add.focus();
    };
    const joiner = h("button", { class: "quiet", onclick: join, title: "Join this range with the one before" }, "Join");
    return [h("span", { class: "range" }, key, start, end), points, joiner];
  };
  const addRange = () => {
    attributes.splice(attributes.findLastIndex(isRange) + 1, 0, { when: { from: "" } });
    show();
    [...view.querySelectorAll("input")].at(-1).focus();
  };
  const add = h("button", { class: "secondary", onclick: addRange }, "Add a range");
  const show = () => {
    cells = attributes.filter(isRange).map((attribute) => ({ attribute, end: h("span"), points: h("span") }));
    fillWith(
      view,
      table(["Value", "#Points", h("span")], [...cells.map(row), ...otherRows(characteristic, original)]),
      actions(add),
    );
    showTexts();
  };
  show();
  return view;
}

/** A menu for each level moves it to another group. So no level is ever typed. */
function groupsTable(characteristic, original) {
  const { attributes } = characteristic;
  const groups = attributes.filter(({ when }) => when.levels);
  const rows = groups
    .flatMap(({ when }) => when.levels)
    .map((level) => ({ level, menu: h("select", { "aria-label": `Group of ${level}` }), points: h("span") }));
  const show = () => {
    // One group is always empty, for a level to start a new one in.
    if (groups.every(({ when }) => when.levels.length))
      attributes.push(groups[groups.push({ when: { levels: [] } }) - 1]);
    for (const { level, menu, points } of rows) {
      const own = groups.find(({ when }) => when.levels.includes(level));
      const option = (group, index) =>
        h(
          "option",
          { value: index, selected: group === own },
          group.when.levels.length ? `Group ${index + 1}` : "A new group",
        );
      fillWith(menu, groups.map(option));
      fillWith(points, pointsOf(own, characteristic, original));
    }
  };
  for (const { level, menu } of rows) {
    menu.oninput = () => {
      groups.forEach(({ when }) => (when.levels = when.levels.filter((other) => other !== level)));
      const { when } = groups[menu.value];
      when.levels.push(level);
      show();
    };
  }
  show();
  const levelRows = rows.map(({ level, menu, points }) => [level, points, menu]);
  return table(["Value", "#Points", "Group"], [...levelRows, ...otherRows(characteristic, original)]);
}

/** Changes `characteristic` in place. A dropped one gets `isDropped`. */
export function characteristicEditor(characteristic, original, field) {
  const content = INPUT_TYPES[field.type]
    ? rangesTable(characteristic, original, field.type)
    : groupsTable(characteristic, original);
  const box = h("input", { type: "checkbox", checked: characteristic.isDropped });
  const [rows, dropped] = [h("fieldset", {}, content), hint("The new model will not use it.")];
  box.oninput = () => {
    characteristic.isDropped = rows.hidden = rows.disabled = box.checked;
    dropped.hidden = !box.checked;
  };
  box.oninput();
  const drop = h("label", { class: "tick" }, box, "Drop this column");
  return h(
    "fieldset",
    { class: "line ranges" },
    h("legend", {}, breakable(titleOf(characteristic))),
    rows,
    dropped,
    drop,
  );
}
