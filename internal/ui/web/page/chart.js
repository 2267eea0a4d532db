import { html, svg } from "./dom.js";
import { gapMilliseconds } from "./feed.js";
import { axisLabel, clock } from "./format.js";

const height = 170;
const margin = { left: 84, right: 8, top: 8, bottom: 22 };

// Steps of the golden angle keep neighbours apart, and the sixth, whose hue is near the first, begins a darker round.
const color = (n) => `oklch(${n < 5 ? 0.65 : 0.48} 0.14 ${215 + 137.5 * n})`;

// A step of 1, 2 or 5 times a power of ten, that reaches the highest value in five steps or fewer.
function gridStep(highest) {
  const power = 10 ** Math.floor(Math.log10(highest / 5));
  return power * [1, 2, 5, 10].find((factor) => 5 * factor * power >= highest);
}

// Draws each series, {name, value(sample)}. A missing value leaves a gap, and so does a time with no samples.
export function chart({ title, series, unit }, samples, width) {
  const times = samples.map((sample) => Date.parse(sample.time));
  const lines = series.map((each) => samples.map(each.value));
  const highest = Math.max(...lines.flat().filter(Number.isFinite), 0) || 1;
  const step = gridStep(highest);
  const steps = Math.ceil(highest / step);
  const end = times.at(-1) ?? Date.now();
  const span = Math.max(end - (times[0] ?? end), 60_000);
  const x = (time) => width - margin.right - ((end - time) / span) * (width - margin.left - margin.right);
  const y = (value) => margin.top + (1 - value / (steps * step)) * (height - margin.top - margin.bottom);

  const picture = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title });
  for (let i = 0; i <= steps; i++) {
    const level = y(i * step);
    picture.append(
      svg("line", { x1: margin.left, x2: width - margin.right, y1: level, y2: level }),
      svg("text", { x: margin.left - 8, y: level + 4, "text-anchor": "end" }, axisLabel(i * step, steps * step, unit)),
    );
  }
  for (const [time, anchor] of [[end - span, "start"], [end, "end"]]) {
    picture.append(svg("text", { x: x(time), y: height - 4, "text-anchor": anchor }, clock(time)));
  }
  const paths = lines.map((values, n) => {
    const joined = (i) => Number.isFinite(values[i - 1]) && times[i] - times[i - 1] <= gapMilliseconds;
    const moves = values.map((value, i) =>
      Number.isFinite(value) ? `${joined(i) ? "L" : "M"}${x(times[i]).toFixed(1)} ${y(value).toFixed(1)}` : "");
    return svg("path", { d: moves.join(""), stroke: color(n) });
  });
  picture.append(...paths.reverse()); // the first series on top, so that the means do not hide the present rate

  const key = (n) => svg("svg", { viewBox: "0 0 14 4" }, svg("rect", { width: 14, height: 4, rx: 2, fill: color(n) }));
  const legend = series.flatMap((each, n) => (lines[n].some(Number.isFinite) ? [html("span", {}, key(n), each.name)] : []));
  return [html("h2", {}, title), picture, html("div", { class: "legend" }, ...legend)];
}
