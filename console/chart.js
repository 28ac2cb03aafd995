// Axes for the console's charts.

import { h, svg } from "./dom.js";

const MARGIN = { left: 58, right: 18, top: 12, bottom: 42 };
/** What the page and a section take beside a chart. */
const AROUND = 64;

/** Round values within a range. */
function ticks([low, high], wanted) {
  const power = 10 ** Math.floor(Math.log10((high - low) / wanted));
  const step = power * ([1, 2, 5].find((factor) => (high - low) / (factor * power) <= wanted) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, index) =>
    Number(((first + index) * step).toPrecision(12)),
  );
}

/** The range of some values, with a little room on both sides. */
export function padded(values, leastRoom) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const room = Math.max((high - low) * 0.06, leastRoom) || 1;
  return [low - room, high + room];
}

/** Each axis has a range, a title, and perhaps a format. `draw` gets a function from values to a place,
 * and returns what goes below the grid and what goes above. */
export function chart({ label, width: widest = 640, height = 280, x, y }, draw) {
  // Scaled down to a phone, its text could not be read.
  const width = Math.min(widest, document.documentElement.clientWidth - AROUND);
  const scale =
    ({ range: [low, high] }, from, to) =>
    (value) =>
      from + ((value - low) / (high - low)) * (to - from);
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const [across, up] = [scale(x, MARGIN.left, right), scale(y, bottom, MARGIN.top)];
  const text = (axis, value) => (axis.format ?? String)(value);
  const { below, above } = draw((a, b) => [across(a), up(b)]);
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    below,
    ticks(y.range, height / 45).map((value) => [
      svg("line", { class: "grid", x1: MARGIN.left, x2: right, y1: up(value), y2: up(value) }),
      svg("text", { x: MARGIN.left - 7, y: up(value) + 4, "text-anchor": "end" }, text(y, value)),
    ]),
    ticks(x.range, Math.min(7, width / (x.tickRoom ?? 60))).map((value) =>
      svg("text", { x: across(value), y: bottom + 17, "text-anchor": "middle" }, text(x, value)),
    ),
    svg("text", { x: (MARGIN.left + right) / 2, y: height - 5, "text-anchor": "middle" }, x.title),
    svg(
      "text",
      { transform: `translate(11 ${(MARGIN.top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" },
      y.title,
    ),
    above,
  );
}

export const line = (kind, places) => svg("polyline", { class: `line ${kind}`, points: places.join(" ") });
export const dot = (kind, [cx, cy], r) => svg("circle", { class: `dot ${kind}`, cx, cy, r });
export const legend = (first, second) =>
  h("p", { class: "legend" }, h("span", {}, first), second && h("span", { class: "second" }, second));
export const percentAxis = (title, shares) => {
  const [low, high] = padded(
    shares.map((share) => 100 * share),
    0.3,
  );
  return { title, range: [Math.max(low, -0.3), Math.min(high, 100.3)], format: (value) => `${value}%` };
};
export const wholeOnly = (value) => (Number.isInteger(value) ? String(value) : "");
