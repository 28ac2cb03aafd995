// Numbers, times and names as people read them.

export const percent = (share) => (share == null ? "–" : `${(100 * share).toFixed(1)}%`);
export const count = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
export const fixed = (value) => value?.toFixed(3) ?? "–";

/** To four significant digits. */
export const short = (value) => String(Number(value.toPrecision(4)));

/** A share in percent, with the digits that a small one needs. */
export const risk = (share) =>
  share == null ? "–" : share > 0 && share < 0.01 ? `${Number((100 * share).toPrecision(2))}%` : percent(share);

/** Without the noise that a sum of doubles picks up. */
export const exact = (value) => String(Number(value.toPrecision(12)));
export const signed = (points) => (points > 0 ? `+${exact(points)}` : exact(points));

const MILLISECONDS = { date: 86_400_000, datetime: 1000 };

/** A column's number, which for a date counts from 1970. */
export function spelled(field, value) {
  if (!MILLISECONDS[field.type]) return exact(value);
  const time = new Date(value * MILLISECONDS[field.type]).toJSON() ?? "";
  return field.type === "date" ? time.slice(0, 10) : time.replace(".000", "");
}

export const modelName = (model) => model.name?.trim() || "Unnamed model";
export const jobName = (job) => job.name?.trim() || "Unnamed job";
export const datasetName = (dataset) => dataset.name?.trim() || "Unnamed table";

/** Ids start with their time, so their end tells them apart. */
export const shortId = (id) => id.slice(-6);
export const fileStem = (model) =>
  `${(model.name?.trim() || model.target).replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60)}-${shortId(model.id)}`;

export const ENDINGS = {
  converged: "The algorithm ended by itself.",
  tolerance: "The bounds came within the tolerance.",
  time_limit: "Time ran out, and the best model so far was kept.",
  cancelled: "The job was cancelled.",
};
