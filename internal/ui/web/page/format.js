const prefixes = ["", "k", "M", "G", "T"];

// The prefix changes at ten thousand, as in the log.
function thousands(value) {
  let n = 0;
  while (value / 1000 ** n >= 1e4 && n < prefixes.length - 1) n++;
  return n;
}

export function scaled(value, unit) {
  const n = thousands(value);
  return `${value > 0 && value < 0.1 ? value.toPrecision(2) : (value / 1000 ** n).toFixed(2)} ${prefixes[n]}${unit}`;
}

// All of an axis's labels have the prefix of its top, and the decimals that they need.
export function axisLabel(value, top, unit) {
  const n = thousands(top);
  return `${Number((value / 1000 ** n).toPrecision(6))} ${prefixes[n]}${unit}`;
}

export function duration(seconds) {
  const year = 365.25 * 86400;
  if (seconds >= year) return `${(seconds / year).toFixed(seconds < 100 * year ? 1 : 0)} years`;
  const units = [["d", seconds / 86400], ["h", (seconds / 3600) % 24], ["min", (seconds / 60) % 60], ["s", seconds % 60]];
  const first = units.findIndex(([, count]) => count >= 1);
  return first < 0 ? "0 s" : units.slice(first, first + 2).map(([unit, count]) => `${Math.floor(count)} ${unit}`).join(" ");
}

export const decimal = (value) => (value < 0.001 ? value.toFixed(6) : value.toFixed(3));

export const clock = (time) => new Date(time).toLocaleTimeString();
