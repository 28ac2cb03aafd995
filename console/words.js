// The server speaks of the API's options. Here they get the names of the controls that set them.

/** By option: its control's label, and the texts of its choices. */
export const CONTROLS = {
  delimiter: ["Delimiter", { comma: "Comma", semicolon: "Semicolon", tab: "Tab", pipe: "Pipe", space: "Space" }],
  header: ["First row", { true: "Names", false: "Data" }],
  decimal: ["Decimal mark", { point: "Point: 1.5", comma: "Comma: 1,5" }],
  dates: ["Dates", { dmy: "Day first", mdy: "Month first" }],
  bad_rows: ["Broken lines", { skip: "Leave them out" }],
  skip_rows: ["Lines above the table"],
  also_missing: ["Also missing"],
  missing: ["Only these are missing"],
  types: ["Column types"],
  encoding: ["Encoding"],
  sheet: ["Sheet"],
  target: ["Column to predict"],
  duration_column: ["Time followed"],
  exposure_column: ["Exposure"],
  start_column: ["From the date"],
  end_column: ["To the date"],
  horizons: ["Horizons"],
  positive_class: ["Positive class"],
  class_weights: ["Classes count"],
  special_values: ["Special values"],
  time_limit_s: ["Time limit in seconds"],
  max_terms: ["Most terms"],
  max_features: ["Most columns"],
  max_boxes: ["Most boxes"],
  boxes: ["Shape", { cells: "Plain rules" }],
  projection: ["Axes", { lda: "Discriminants", pca: "Components", auto: "Whichever is best" }],
  engine: ["Engine", { milp: "The paper's, on CBC" }],
  evaluation: ["Test on unseen rows"],
  decision: ["Cut-off"],
  scaling: ["Scale of the score"],
  weight_column: ["Weight of a row"],
  weight_kind: ["Kind of weights", { sampling: "Sampling weights", counts: "Counts of equal rows" }],
  unknown: ["A blank or a new value", { average: "Average", riskiest: "Riskiest", refuse: "Refused" }],
  monotone: ["Directions"],
  bootstrap: ["Test of stability"],
  labels: ["Words"],
  grades: ["Grades"],
  recalibrate: ["Recalibrate", { intercept: "The level", slope: "The level and the slope" }],
  characteristics: ["Ranges"],
  id_column: ["Column to copy as id"],
  on_error: ["A row with a bad cell", { row: "Gets an error of its own" }],
  reasons_for: ["Reasons"],
  features: ["Use"],
  dataset_id: ["Table"],
  against: ["Other model"],
};

export const labelOf = (option) => CONTROLS[option][0];
export const choicesOf = (option) => Object.entries(CONTROLS[option][1]);

/** Where the control works in another way than the option. */
const ADVICE = [
  [/set task to "regression"/, "choose “An amount”"],
  [/set task to "rate"/, "choose “A rate”"],
  [/or for (a count|counts) to "rate"/, "or for $1 “A rate”"],
  [/Set task to "survival"/, "Choose “A time to an event”"],
  [/put it in `exclude`/, "untick it under “Use”"],
  [/Name those that should not count in `exclude`/, "Untick those that should not count"],
  [/Give "counts" if/, "Choose “Counts of equal rows” if"],
  [/Give "sampling" if/, "Choose “Sampling weights” if"],
  [/Name fewer in `features`/, "Tick fewer under “Use”"],
  [/`evaluation.bootstrap`/, "`bootstrap`"],
  [/with `adjust` on/, "under “Adjust”, on"],
  [/give a `decision`, or adjust the model/, "use the tab “Cut-off”"],
  [/use the algorithm "additive"/, "choose “A ranking of risk”"],
  [/, as in \{.*\}/, ""],
  [/ Or train anew with the ranges as `bins`\./, ""],
  [/Test it on a `holdout` or another dataset/, "Test it on another table, under “Figures”"],
  [/`max_(probability|rate)`/g, "limit"],
  [/name (it|one that is not constant) in `features`/, "tick $1 under “Use”"],
];

const VERBS = { "Pass ": "Set ", "pass ": "set ", "Use ": "Set ", "use ": "set ", "or ": "or " };
const OPTION = `(?:params\\.)?(${Object.keys(CONTROLS).join("|")})`;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const SETTING = String.raw`\b([Pp]ass |[Uu]se |or )?${OPTION}=(\w*)(?: \(or (\w+)\))?`;
const MENTION = new RegExp(`${QUOTED}|${SETTING}|([Pp]ass )?\`${OPTION}\`|^${OPTION}(?:\\.\\w+)?(?=: )`, "gm");

/** Users' own text, which the server quotes, stays as it is. */
export function inWords(message) {
  const advised = ADVICE.reduce((text, [pattern, words]) => text.replace(pattern, words), message);
  return advised.replace(MENTION, (whole, verb, set, value, other, verbBeforeName, named, leading) => {
    const start = VERBS[verb ?? verbBeforeName] ?? "";
    if (leading) return labelOf(leading);
    if (named) return `${start}“${labelOf(named)}”`;
    if (!set) return whole;
    const choice = (text) => (CONTROLS[set][1]?.[text] ? `“${CONTROLS[set][1][text]}”` : text);
    return `${start}“${labelOf(set)}” ${start ? "" : "set "}to ${choice(value)}${other ? ` (or ${choice(other)})` : ""}`;
  });
}
