package localpool

import (
	"bytes"
	"slices"
)

// zcash is ZIP 301: a job is the header's fields, and a share is the rest of its nonce and a solution.
type zcash struct{}

const zcashVersion, zcashNonceSize = 4, 32

// zcashFields are the header before its nonce.
func zcashFields(j *job) [][]byte {
	return [][]byte{littleEndian(zcashVersion), j.previous[:], j.branches[0][:], j.otherRoot[:], littleEndian(j.time), littleEndian(bits)}
}

func (zcash) subscription(c *connection, _ *job) []any { return appendHex(nil, c.session, c.session) }

func (zcash) difficulty(j *job) request { return setTarget(j) }

func (zcash) notify(_ *connection, j *job) []any {
	return append(appendHex([]any{j.id()}, zcashFields(j)...), true)
}

// share takes: worker, job id, time, the miner's part of the nonce, solution.
func (zcash) share(c *connection, j *job, params []any) (share, *refusal) {
	ntime, nonce, solution := hexParam(params, 2), slices.Concat(c.session, hexParam(params, 3)), hexParam(params, 4)
	switch {
	case len(nonce) != zcashNonceSize || solution == nil:
		return share{}, malformed
	case !bytes.Equal(ntime, littleEndian(j.time)):
		return share{}, badTime
	}
	return j.shareOf(slices.Concat(append(zcashFields(j), nonce, solution)...)), nil
}
