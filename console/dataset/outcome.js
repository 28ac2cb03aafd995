// The controls that say what a table's outcome is, which training and screening share.

import { optionInput, optionSelect, select } from "../forms.js";
import { labelOf } from "../words.js";

/** By the field `need`. Any other need is one of classes. */
const TASKS = { amount: "regression", survival: "survival", rate: "rate" };

export const hasClasses = ({ need }) => !TASKS[need];
const timeOf = (values) => ({ survival: values.duration_column, rate: values.exposure_column })[values.need];

/** The columns that a model may not learn from, since they have another role. */
export const withARole = (values) => [values.target, timeOf(values), values.start_column, values.weight_column];

export function numbersIn(text, field) {
  const numbers = text
    .split(/[\s,;]+/)
    .filter(Boolean)
    .map(Number);
  if (!numbers.every(Number.isFinite)) throw new Error(`${field}: write numbers, with commas between them.`);
  return numbers;
}

/** `only` is that of `conditions()`. The controls under `more` are for the few who need them. */
export function outcomeControls({ columns }, only) {
  const isDate = (column) => column?.type.startsWith("date");
  const isNumber = (column) => column.type === "number";
  const choices = (suits) => columns.filter(suits).map(({ name }) => [name, name]);
  const columnSelect = (name, unset, suits) => select(labelOf(name), name, [["", unset], ...choices(suits)]);
  const isTime = (column) => isDate(column) || isNumber(column);
  const endsOnADate = (values) => isDate(columns.find(({ name }) => name === timeOf(values)));
  return {
    main: [
      select(
        labelOf("target"),
        "target",
        choices(() => true),
        columns.at(-1).name,
      ),
      only(({ need }) => need === "survival", columnSelect("duration_column", "Choose a column", isTime)),
      only(({ need }) => need === "rate", columnSelect("exposure_column", "Each row is one unit", isTime)),
      only(endsOnADate, columnSelect("start_column", "Choose a column", isDate)),
    ],
    more: [
      only(
        (values) => hasClasses(values) || values.need === "survival",
        optionInput("positive_class", { placeholder: "automatic" }),
      ),
      columnSelect("weight_column", "All count alike", isNumber),
      only((values) => values.weight_column, optionSelect("weight_kind", "Choose a kind")),
    ],
    specialValues: optionInput("special_values", { placeholder: "-7, -8" }),
  };
}

export function outcomeRequest(filled) {
  const { need, target, positive_class, start_column, duration_column, exposure_column, weight_column, weight_kind } =
    filled;
  return {
    target,
    task: TASKS[need],
    positive_class,
    // A date is where the time ends.
    ...(start_column ? { start_column, end_column: timeOf(filled) } : { duration_column, exposure_column }),
    weight_column,
    weight_kind,
    special_values: filled.special_values && numbersIn(filled.special_values, "special_values"),
  };
}
