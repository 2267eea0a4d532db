// Runs foundation-stratum on loopback, over a regtest litecoind.
// Usage: foundation-node foundation-pool.js SETTINGS, a JSON object with the names below.
// With tls, it reads certificates/key.pem and certificates/cert.pem.
// Prints "started"; when its standard input closes, prints its count of each verdict as JSON and exits.
const net = require('net');
const foundation = require('foundation-stratum');

const { algorithm, difficulty, finalDifficulty, tls, port, nodePort, address, height } = JSON.parse(process.argv[2]);

// The library has no setting for the interface, and would listen on all of them.
const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (number, ready) {
  return listen.call(this, number, '127.0.0.1', ready);
};

const pool = foundation.create({
  name: 'test',
  coins: ['LTC'],
  p2p: { enabled: false },
  banning: { time: 1, invalidPercent: 2, checkThreshold: 1e9, purgeInterval: 300 },
  ports: [{
    port: Number(port),
    enabled: true,
    tls,
    // Shares come too fast for the one target time and too slowly for the other, so vardiff runs to its limit.
    difficulty: {
      initial: difficulty,
      minimum: Math.min(difficulty, finalDifficulty),
      maximum: Math.max(difficulty, finalDifficulty),
      targetTime: finalDifficulty > difficulty ? 2 : 0.001,
      retargetTime: 1,
      variance: 0.3,
    },
  }],
  settings: { blockRefreshInterval: 500, connectionTimeout: 600, jobRebroadcastTimeout: 1, tcpProxyProtocol: false },
  primary: {
    address,
    recipients: [],
    daemons: [{ host: '127.0.0.1', port: Number(nodePort), username: 'u', password: 'p' }],
    coin: {
      name: 'Litecoin', symbol: 'LTC', version: 1, asicboost: true, getinfo: false, segwit: true, mweb: true, rewards: {},
      algorithms: { mining: algorithm, block: 'sha256d', coinbase: 'sha256d' },
      // It takes regtest for the main net.
      mainnet: { coin: 'ltc', bech32: 'rltc', pubKeyHash: 111, scriptHash: 58, wif: 239, bip32: { public: 70617039, private: 70615956 } },
    },
  },
}, { identifier: '', tls: { key: 'key.pem', cert: 'cert.pem' } },
(ip, number, user, aux, password, reply) => reply({ error: null, authorized: true, disconnect: false }), () => {});

// On regtest every second hash is a block, and a block skips the check of the share's difficulty. With a target out
// of reach, every share is judged.
const setupJobManager = pool.setupJobManager;
pool.setupJobManager = () => {
  setupJobManager.call(pool);
  for (const name of ['processTemplate', 'updateCurrentJob']) {
    const original = pool.manager[name];
    pool.manager[name] = (template, ...rest) => original({
      ...template, target: '1'.padStart(64, '0'), bits: '03000001', height: height ?? template.height,
    }, ...rest);
  }
};

const verdicts = { valid: 0, stale: 0, invalid: 0 };
pool.on('share', (share, verdict) => verdicts[verdict]++);
pool.on('log', (level, text) => level === 'error' && console.error(text));
pool.on('started', () => console.log('started'));
process.stdin.resume().on('end', () => process.stdout.write(JSON.stringify(verdicts), () => process.exit()));
pool.setupPool();
