const keptMilliseconds = 15 * 60_000;

// Samples further apart than this have lost some between them.
export const gapMilliseconds = 6000;

// An error that the top line shows as it is.
export class Refusal extends Error {
  constructor(title, advice) {
    super(advice);
    this.title = title;
  }
}

// The token is in the fragment, which is never sent, and so stays out of proxies' logs. It may be there as it was typed,
// or percent-encoded, as the browser does by itself to some characters. Each reading is a string of bytes.
function tokens() {
  const typed = location.hash.match(/^#token=(.+)/)?.[1];
  if (!typed) return [];
  const decode = (escapes) => typed.replace(escapes, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  return [...new Set([decode(/%([2-9a-f][0-9a-f])/gi), typed, decode(/%(20|22|3C|3E|60)/g)])];
}

async function get(path) {
  const attempts = tokens().map((token) => ({ Authorization: `Bearer ${token}` }));
  for (const headers of attempts.length ? attempts : [{}]) {
    const response = await fetch(path, { headers, signal: AbortSignal.timeout(8000) });
    if (response.ok) return response.json();
    if (response.status !== 401) throw new Refusal("No figures", `The miner's address answers with status ${response.status}.`);
  }
  throw attempts.length
    ? new Refusal("Wrong token", "The token in this page's address is not the miner's --api-token.")
    : new Refusal("Token needed", "Add #token=TOKEN to this page's address, with the miner's --api-token.");
}

// A rig with one group is that group.
export const groupsOf = (status) =>
  status.groups ?? [{ ...status, devices: status.devices.map((d) => d.id), pools: status.pools.map((_, n) => n) }];

const layout = (status) => JSON.stringify(groupsOf(status).map((group) => [group.algorithm, group.devices]));

let latest = null;
let samples = [];
let whole = false; // whether the samples have all that the miner's history has

// Returns the rig's status, and the samples of this run since its devices or their algorithms changed.
export async function read() {
  const status = await get("status");
  const age = (sample) => Date.parse(status.time) - Date.parse(sample.time);
  if (latest && (status.launched !== latest.launched || layout(status) !== layout(latest))) {
    // The history is left for the next poll, since it takes a second to start again.
    [samples, whole] = [[], false];
  } else if (!whole || age(latest) > gapMilliseconds) {
    [samples, whole] = [await get("history"), true];
  }
  latest = status;
  samples = samples.filter((sample) => age(sample) > 0 && age(sample) <= keptMilliseconds);
  samples.push({ ...status, devices: status.devices.map((d) => ({ rate: d.rate, ...d.sensors })) });
  return { status, samples };
}
