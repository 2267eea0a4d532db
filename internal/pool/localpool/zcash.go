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

func (zcash) difficulty(j *job) request {
	return request{Method: "mining.set_target", Params: []any{j.target().String()}}
}

func (zcash) notify(_ *connection, j *job) []any {
	return append(appendHex([]any{j.id()}, zcashFields(j)...), true)
}

// header takes: worker, job id, time, the miner's part of the nonce, solution.
func (zcash) header(c *connection, j *job, params []any) ([]byte, *refusal) {
	ntime, nonce, solution := hexParam(params, 2), slices.Concat(c.session, hexParam(params, 3)), hexParam(params, 4)
	switch {
	case len(nonce) != zcashNonceSize || solution == nil:
		return nil, malformed
	case !bytes.Equal(ntime, littleEndian(j.time)):
		return nil, badTime
	}
	return slices.Concat(append(zcashFields(j), nonce, solution)...), nil
}
