// A ZIP 301 pool on loopback whose judge is Zcash's own Equihash verifier, as foundation-stratum carries it. That
// library has the verifier but not the dialect, so the messages are written here.
// Usage: foundation-node zcash-pool.js PORT EXTRANONCE1
// Prints "started"; when its standard input closes, prints its count of each verdict as JSON and exits.
const crypto = require('crypto');
const net = require('net');
const readline = require('readline');

const verify = require('foundation-stratum/scripts/main/algorithms').equihash.hash({});

const [port, extranonce1] = process.argv.slice(2);
const random = (size) => crypto.randomBytes(size).toString('hex');
const sha256 = (data) => crypto.createHash('sha256').update(data).digest();
const target = 'c'.padEnd(64, '0');
const time = 'b1af1458';
const fields = ['04000000', random(32), random(32), random(32), time, '8de20f1d'];
const seen = new Set();
const verdicts = { valid: 0, stale: 0, invalid: 0 };

function isValid([, job, ntime, extranonce2, solution]) {
  const header = Buffer.from(fields.join('') + extranonce1 + extranonce2, 'hex');
  const hash = sha256(sha256(Buffer.concat([header, Buffer.from(solution, 'hex')]))).reverse().toString('hex');
  const fresh = !seen.has(hash);
  seen.add(hash);
  return fresh && job === 'only' && ntime === time && hash <= target && solution.startsWith('fd4005') &&
    verify(header, Buffer.from(solution.slice(6), 'hex'));
}

net.createServer((socket) => {
  const send = (message) => socket.write(JSON.stringify(message) + '\n');
  socket.on('error', () => {});
  readline.createInterface({ input: socket }).on('error', () => {}).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    if (method === 'mining.subscribe') {
      send({ id, result: [null, extranonce1], error: null });
    } else if (method === 'mining.authorize') {
      send({ id, result: true, error: null });
      send({ id: null, method: 'mining.set_target', params: [target] });
      send({ id: null, method: 'mining.notify', params: ['only', ...fields, true] });
    } else if (method === 'mining.submit') {
      const valid = isValid(params);
      verdicts[valid ? 'valid' : 'invalid']++;
      send(valid ? { id, result: true, error: null } : { id, result: null, error: [20, 'invalid share', null] });
    }
  });
}).listen(Number(port), '127.0.0.1', () => console.log('started'));

process.stdin.resume().on('end', () => process.stdout.write(JSON.stringify(verdicts), () => process.exit()));
