import { chart } from "./chart.js";
import { html, update } from "./dom.js";
import { gapMilliseconds, groupsOf, read, Refusal } from "./feed.js";
import { clock, decimal, duration, scaled } from "./format.js";

const pollMilliseconds = 2000;
const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");

const rate = (group, value) => scaled(value, `${group.unit}/s`);
const groupOf = (status, device) => groupsOf(status).find((group) => group.devices.includes(device.id));
const groupTitle = (group) => `${group.algorithm} on ${group.devices.join(",")}`;
const known = (value, format) => (value === undefined ? "–" : format(value));
const watts = (milliwatts) => milliwatts === undefined ? undefined : milliwatts / 1000;
const state = (thing) => html("span", { "data-state": thing.state }, thing.state);
const named = (name, detail) => html("div", {}, html("b", {}, name), html("small", {}, detail));

// The tile and both tables count shares by these names.
const outcomes = {
  Accepted: (shares) => shares.accepted,
  Rejected: (shares) => shares.rejected,
  Stale: (shares) => shares.late + shares.withheld,
  Unanswered: (shares) => shares.unanswered,
};
const shareColumns = Object.fromEntries(Object.entries(outcomes).map(([name, count]) => [name, (item) => count(item.shares)]));

function showCondition(kind, title, reason) {
  byId("condition").dataset.state = kind;
  update(byId("condition"), html("strong", {}, title), html("span", {}, reason));
}

function tiles(status, group) {
  const { shares } = group;
  const pool = status.pools[group.current_pool];
  const tile = (title, figure, detail) => html("article", {}, html("h2", {}, title), html("strong", {}, figure), html("small", {}, detail));
  const [accepted, ...others] = Object.entries(outcomes).map(([name, count]) => `${count(shares)} ${name.toLowerCase()}`);
  others.push(`${shares.invalid} invalid`, ...(shares.trial ? [`${shares.trial} trial`] : []));
  const outlook = pool.expected_block_seconds ? ` · a block in about ${duration(pool.expected_block_seconds)}` : "";
  return [
    ...(status.groups ? [html("h2", { class: "group" }, groupTitle(group))] : []),
    tile("Rate", rate(group, group.rate), `mean ${rate(group, group.mean_rate)}`),
    group.implied_from
      ? tile("Implied rate", rate(group, group.implied_rate), `mean, ±${Math.ceil(100 / Math.sqrt(group.implied_from))}% by luck`)
      : tile("Implied rate", "–", "no share accepted yet"),
    tile("Shares", accepted, html("span", { class: "counts" }, ...others.map((text) => html("span", {}, text)))),
    tile("Pool", state(pool), pool.name + outlook),
  ];
}

// An item's note has a row to itself, since it may be long.
function showTable(id, items, columns, note) {
  const titles = Object.keys(columns);
  const cell = (title, content) => html("td", { "data-label": title, class: content === "–" ? "missing" : "" }, content);
  const rows = (item) => [
    html("tr", {}, ...titles.map((title) => cell(title, columns[title](item)))),
    ...(note(item) ? [html("tr", { class: "note" }, html("td", { colspan: titles.length }, note(item)))] : []),
  ];
  update(
    byId(id),
    html("thead", {}, html("tr", {}, ...titles.map((title) => html("th", { scope: "col" }, title)))),
    ...items.map((item) => html("tbody", {}, ...rows(item))),
  );
}

const notes = (texts) => Object.entries(texts).filter(([, text]) => text).map((pair) => pair.join(": ")).join(" · ");

function showTables(status) {
  const ifGroups = (columns) => (status.groups ? columns : {});
  const devicesOf = (p) => status.groups.find((group) => group.pools.includes(status.pools.indexOf(p))).devices.join(",");
  showTable("devices", status.devices, {
    Device: (d) => named(d.label, d.name),
    State: state,
    ...ifGroups({ Algorithm: (d) => groupOf(status, d).algorithm }),
    Rate: (d) => rate(groupOf(status, d), d.rate),
    Efficiency: (d) => known(d.hashes_per_joule, (value) => scaled(value, `${groupOf(status, d).unit}/J`)),
    Temp: (d) => known(d.sensors.celsius, (celsius) => `${celsius} °C`),
    Fan: (d) => known(d.sensors.fan_percent, (percent) => `${percent}%`),
    Power: (d) => known(watts(d.sensors.milliwatts), (value) => `${Math.round(value)} W`),
    ...shareColumns,
    Invalid: (d) => d.shares.invalid,
  }, (d) => notes({ Why: d.reason, Paused: d.pause_reason, "Last fault": d.last_fault }));
  showTable("pools", status.pools, {
    Pool: (p) => named(p.name, p.user),
    State: state,
    Algorithm: (p) => p.algorithm,
    ...ifGroups({ Devices: (p) => (p.state === "disabled" ? "–" : devicesOf(p)) }),
    Latency: (p) => (p.latency_seconds ? `${(1000 * p.latency_seconds).toFixed(1)} ms` : "–"),
    Difficulty: (p) => Number(p.difficulty.toPrecision(6)) || "–",
    ...shareColumns,
    Disconnects: (p) => p.disconnects,
  }, (p) => notes({ Paused: p.pause_reason, "Last error": p.last_error }));
}

function showCharts(status, samples) {
  const byDevice = (value, ids) => status.devices.flatMap((d, n) =>
    !ids || ids.includes(d.id) ? [{ name: d.label, value: (sample) => value(sample.devices[n] ?? {}) }] : []);
  const rateCharts = (group, n) => {
    const [unit, of] = [`${group.unit}/s`, status.groups ? `: ${groupTitle(group)}` : ""];
    const rates = (sample) => (status.groups ? sample.groups?.[n] ?? {} : sample);
    const total = { title: `Measured and implied rate${of}`, unit, series: [
      { name: "Now", value: (sample) => rates(sample).rate },
      { name: "Mean", value: (sample) => rates(sample).mean_rate },
      { name: "Implied by shares", value: (sample) => rates(sample).implied_rate || undefined },
    ] };
    const each = { title: `Rate by device${of}`, unit, series: byDevice((point) => point.rate, group.devices) };
    return status.groups && group.devices.length === 1 ? [total] : [total, each];
  };
  const charts = [
    ...groupsOf(status).flatMap(rateCharts),
    { title: "Temperature", unit: "°C", series: byDevice((point) => point.celsius) },
    { title: "Power", unit: "W", series: byDevice((point) => watts(point.milliwatts)) },
  ].filter(({ series }) => series.some((each) => samples.some((sample) => each.value(sample) !== undefined)));

  // The cards are laid out first, since a chart is drawn to its card's width.
  const section = byId("charts");
  if (section.children.length !== charts.length) section.replaceChildren(...charts.map(() => html("article", {})));
  charts.forEach((each, i) => update(section.children[i], ...chart(each, samples, section.children[i].clientWidth - 32)));
}

function show({ status, samples }) {
  const { condition } = status;
  const groups = groupsOf(status);
  const rates = groups.map((group) => rate(group, group.rate)).join(" · ");
  document.title = `${condition.state === "earning" ? "" : `${condition.state} · `}${rates} · adit`;
  const algorithms = [...new Set(groups.map((group) => group.algorithm))].join(", ");
  const energy = status.kwh ? ` · ${decimal(status.kwh)} kWh${status.power_cost ? `, costing ${decimal(status.power_cost)}` : ""}` : "";
  update(byId("about"), `${status.version} · ${algorithms} · up `, duration(status.uptime_seconds), energy);
  const doing = groups.map((group) => `${group.algorithm} on ${status.pools[group.current_pool].name}`).join("; ");
  showCondition(condition.state, condition.state, condition.reason ?? doing);
  main.hidden = false;
  main.classList.remove("stale");
  update(byId("tiles"), ...groups.flatMap((group) => tiles(status, group)));
  showTables(status);
  showCharts(status, samples);
}

let answeredAt = null;

function showUnknown(title, reason) {
  document.title = `${title} · adit`;
  showCondition("unknown", title, answeredAt ? `${reason} The figures below are from ${clock(answeredAt)}.` : reason);
  main.classList.add("stale");
}

async function poll() {
  // After a sleep, what is shown is old until the answer comes.
  if (answeredAt && Date.now() - answeredAt > gapMilliseconds && !main.classList.contains("stale")) {
    showUnknown("Out of date", "Asking the miner.");
  }
  try {
    show(await read());
    answeredAt = Date.now();
  } catch (error) {
    if (error instanceof Refusal) showUnknown(error.title, error.message);
    else showUnknown("No answer", "adit has stopped, or cannot be reached.");
  }
  setTimeout(poll, pollMilliseconds);
}

poll();
