import { drawChart } from "./chart.js";
import { html } from "./dom.js";

const pollMilliseconds = 2000;
const keptMilliseconds = 15 * 60_000;
const byId = (id) => document.getElementById(id);

// The prefix changes at ten thousand, as in the log.
function scaled(value, unit, decimals = 2) {
  const prefixes = ["", "k", "M", "G", "T"];
  while (value >= 1e4 && prefixes.length > 1) {
    value /= 1000;
    prefixes.shift();
  }
  return `${value.toFixed(decimals)} ${prefixes[0]}${unit}`;
}

const rate = (status, value, decimals) => scaled(value, `${status.unit}/s`, decimals);
const known = (value, format) => (value === undefined ? "–" : format(value));
const watts = (milliwatts) => `${Math.round(milliwatts / 1000)} W`;
const degrees = (celsius) => `${celsius} °C`;
const latency = (pool) => (pool.latency_seconds ? `${(1000 * pool.latency_seconds).toFixed(1)} ms` : "–");
const state = (thing) => html("span", { class: thing.state }, thing.state);
const refused = (shares) => shares.rejected + shares.late;

function duration(seconds) {
  const units = [["d", seconds / 86400], ["h", (seconds / 3600) % 24], ["min", (seconds / 60) % 60], ["s", seconds % 60]];
  const first = units.findIndex(([, count]) => count >= 1);
  return first < 0 ? "0 s" : units.slice(first, first + 2).map(([unit, count]) => `${Math.floor(count)} ${unit}`).join(" ");
}

function showTiles(status) {
  const { shares } = status;
  const pool = status.pools[status.current_pool];
  const tile = (title, figure, detail) => html("article", {}, html("h2", {}, title), html("strong", {}, figure), html("small", {}, detail));
  const luck = Math.ceil(100 / Math.sqrt(shares.accepted));
  byId("tiles").replaceChildren(
    tile("Rate", rate(status, status.rate), `mean ${rate(status, status.mean_rate)}`),
    shares.accepted
      ? tile("Implied by shares", rate(status, status.implied_rate), `±${luck}% by luck`)
      : tile("Implied by shares", "–", "no share yet"),
    tile("Shares", `${shares.accepted} accepted`, `${shares.rejected} rejected, ${shares.late + shares.withheld} stale, ${shares.invalid} invalid`),
    tile("Pool", state(pool), pool.name),
  );
}

function showTable(id, items, columns) {
  const cell = (content) => html("td", typeof content === "string" ? { title: content } : {}, content);
  byId(id).replaceChildren(
    html("tr", {}, ...Object.keys(columns).map((title) => html("th", { scope: "col" }, title))),
    ...items.map((item) => html("tr", {}, ...Object.values(columns).map((content) => cell(content(item))))),
  );
}

function showTables(status) {
  showTable("devices", status.devices, {
    Device: (d) => d.label,
    Name: (d) => d.name,
    State: state,
    Rate: (d) => rate(status, d.rate),
    Temperature: (d) => known(d.sensors.celsius, degrees),
    Fan: (d) => known(d.sensors.fan_percent, (percent) => `${percent}%`),
    Power: (d) => known(d.sensors.milliwatts, watts),
    Efficiency: (d) => known(d.hashes_per_joule, (value) => scaled(value, `${status.unit}/J`)),
    Accepted: (d) => d.shares.accepted,
    Refused: (d) => refused(d.shares),
    Invalid: (d) => d.shares.invalid,
    "Last fault": (d) => d.last_fault ?? "–",
  });
  showTable("pools", status.pools, {
    Pool: (p) => p.name,
    User: (p) => p.user,
    Algorithm: (p) => p.algorithm,
    State: state,
    Latency: latency,
    Difficulty: (p) => Number(p.difficulty.toPrecision(6)),
    Accepted: (p) => p.shares.accepted,
    Refused: (p) => refused(p.shares),
    Disconnects: (p) => p.disconnects,
    "Last error": (p) => p.last_error ?? "–",
  });
}

function showCharts(status, samples) {
  const byDevice = (key) => status.devices.map((d, n) => ({ name: d.label, value: (sample) => sample.devices[n]?.[key] }));
  const axisRate = (value) => rate(status, value, 0);
  const charts = [
    ["Measured and implied rate", [
      { name: "Now", value: (sample) => sample.rate },
      { name: "Mean", value: (sample) => sample.mean_rate },
      { name: "Implied by shares", value: (sample) => sample.implied_rate || undefined },
    ], axisRate],
    ["Rate by device", byDevice("rate"), axisRate],
    ["Temperature", byDevice("celsius"), degrees],
    ["Power", byDevice("milliwatts"), watts],
  ].filter(([, series]) => series.some((each) => samples.some((sample) => each.value(sample) !== undefined)));

  // The cards are laid out first, since a chart is drawn to its card's width.
  const cards = charts.map(() => html("article", {}));
  const { scrollX, scrollY } = window;
  byId("charts").replaceChildren(...cards);
  charts.forEach(([title, series, format], i) => drawChart(cards[i], title, samples, series, format));
  window.scrollTo(scrollX, scrollY);
}

async function get(path) {
  // The fragment is never sent, so the token stays out of proxies' logs.
  const token = decodeURIComponent(location.hash.split("#token=")[1] ?? "");
  const response = await fetch(path, { headers: token ? { Authorization: `Bearer ${token}` } : {}, signal: AbortSignal.timeout(10_000) });
  if (response.status === 401) throw new Error("it needs a token: add #token=TOKEN to this page's address");
  if (!response.ok) throw new Error(`it answers ${response.status}`);
  return response.json();
}

let samples = null;

async function poll() {
  try {
    samples ??= await get("history");
    const status = await get("status");
    samples.push({ ...status, devices: status.devices.map((d) => ({ rate: d.rate, ...d.sensors })) });
    samples = samples.filter((sample) => Date.parse(status.time) - Date.parse(sample.time) <= keptMilliseconds);

    document.title = `${rate(status, status.rate)} · adit`;
    byId("about").textContent = `${status.version} · ${status.algorithm} · up ${duration(status.uptime_seconds)}`;
    byId("alert").hidden = true;
    showTiles(status);
    showCharts(status, samples);
    showTables(status);
  } catch (error) {
    samples = null; // it may be another run that answers next
    document.title = "No answer · adit";
    byId("alert").textContent = `No figures from the miner: ${error.message}`;
    byId("alert").hidden = false;
  }
  setTimeout(poll, pollMilliseconds);
}

poll();
