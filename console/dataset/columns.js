// A table's columns, each with a tick that lets a model use it.

import { badge, breakable, h, hint, section, styled, table } from "../dom.js";
import { count } from "../format.js";

const kindOf = (column) => (column.constant && "constant") || (column.identifier && "identifier") || column.type;

function contents(column) {
  if (!column.commonest) return column.min == null ? "" : `${column.min} to ${column.max}`;
  const rest = column.levels > column.commonest.length ? `, … (${count(column.levels)} in all)` : "";
  return column.commonest.map((level) => level.value).join(", ") + rest;
}

/** The ticks are kept for this browser tab. */
export function columnsSection(dataset) {
  const key = `ticks-${dataset.id}`;
  const kept = JSON.parse(sessionStorage.getItem(key));
  const boxes = dataset.columns.map((column, index) => {
    const isUsual = !column.constant && !column.identifier && column.type !== "text";
    const label = `Learn from ${column.name}`;
    return h("input", {
      type: "checkbox",
      checked: kept?.[index] ?? isUsual,
      disabled: column.constant,
      "aria-label": label,
    });
  });
  const [all, usable] = [
    h("input", { type: "checkbox", "aria-label": "Learn from all columns" }),
    boxes.filter((box) => !box.disabled),
  ];
  const showAll = () => {
    all.checked = usable.every((box) => box.checked);
    all.indeterminate = !all.checked && usable.some((box) => box.checked);
  };
  const rows = dataset.columns.map((column, index) => [
    boxes[index],
    breakable(column.name),
    badge("plain", kindOf(column)),
    count(column.missing),
    contents(column),
  ]);
  const listing = styled(
    "names-second",
    table([h("span", { class: "tick-all" }, all, "Use"), "Name", "Type", "#Missing?", "Values?"], rows),
  );
  listing.oninput = ({ target }) => {
    if (target === all) usable.forEach((box) => (box.checked = all.checked));
    showAll();
    sessionStorage.setItem(key, JSON.stringify(boxes.map((box) => box.checked)));
  };
  showAll();
  return {
    element: section("Columns", hint("The model may use the ticked columns."), listing),
    tickedNames: () => dataset.columns.filter((_, index) => boxes[index].checked).map(({ name }) => name),
  };
}
