// Runs the Stratum server and the share check of Iron Fish's own pool on loopback, with one made-up block and no payouts.
// Usage: ironfish-node ironfish-pool.js PORT HASHES, where one hash in HASHES is a share.
// Prints "started"; when its standard input closes, prints its count of each verdict as JSON and exits.
const os = require('os');

// These two addons are installed without their binaries. A pool that pays nobody calls neither.
for (const name of ['sqlite3', 'node-datachannel']) {
  require.cache[require.resolve(name)] = { exports: {}, loaded: true };
}
const sdk = require('@ironfish/sdk');
const { StratumTcpAdapter } = require('@ironfish/sdk/build/src/mining/stratum/adapters');

const port = Number(process.argv[2]);
const hashes = BigInt(process.argv[3]);
const hex256 = (number) => number.toString(16).padStart(64, '0');

// The block's target is out of reach, so every share is judged by the pool's.
const parent = { target: hex256(1n << 32n), timestamp: Date.now() };
const block = {
  previousBlockInfo: parent,
  transactions: [],
  header: {
    ...parent,
    sequence: 1234567,
    graffiti: hex256(0n),
    previousBlockHash: hex256(1n),
    noteCommitment: hex256(2n),
    transactionCommitment: hex256(3n),
    randomness: '0'.repeat(16),
  },
};

async function* templates() {
  yield block;
  console.log('started');
}

const replying = (content) => async () => ({ content });
const node = {
  tryConnect: async () => true,
  onClose: new sdk.Event(),
  chain: { getNetworkInfo: replying({ networkId: sdk.MAINNET.id }), getConsensusParameters: replying(sdk.MAINNET.consensus) },
  miner: { blockTemplateStream: () => ({ contentStream: templates }) },
};

async function main() {
  const logger = { withTag: () => logger, debug() {}, info() {}, warn: console.error, error: console.error };
  const config = new sdk.Config(await new sdk.NodeFileProvider().init(), os.tmpdir(), { poolStatusNotificationInterval: 0 });
  const noPayouts = new Proxy({}, { get: () => async () => [] });
  const pool = new sdk.MiningPool({ rpc: node, shares: noPayouts, config, logger, banning: true });
  pool.target = Buffer.from(hex256((1n << 256n) / hashes), 'hex'); // its setting has a floor of 131,072
  pool.restartCalculateTargetInterval = () => {}; // which would replace the job every 10 s

  // The verdicts are counted as they leave, since some refusals never reach the share check.
  const verdicts = { valid: 0, stale: 0, invalid: 0 };
  const send = pool.stratum.send.bind(pool.stratum);
  pool.stratum.send = (socket, method, body) => {
    if (method === 'mining.submitted') verdicts[body.result ? 'valid' : 'invalid']++;
    send(socket, method, body);
  };
  process.stdin.resume().on('end', () => process.stdout.write(JSON.stringify(verdicts), () => process.exit()));

  pool.stratum.mount(new StratumTcpAdapter({ logger, host: '127.0.0.1', port }));
  await pool.start();
}

main();
