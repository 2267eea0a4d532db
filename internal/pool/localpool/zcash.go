package localpool

import (
	"bytes"
	"encoding/hex"
	"slices"

	"adit/internal/work"
)

// Zcash's dialect is ZIP 301: a job is the header's fields, and a share is the rest of its nonce and a solution.

const zcashVersion, zcashNonceSize = 4, 32

// zcashFields are the header before its nonce.
func zcashFields(j *job) [][]byte {
	return [][]byte{littleEndian(zcashVersion), j.previous[:], j.branches[0][:], j.otherRoot[:], littleEndian(j.time), littleEndian(bits)}
}

func (c *connection) sendZcashJob(j *job) {
	if c.difficulty != j.difficulty {
		c.difficulty = j.difficulty
		c.send(request{Method: "mining.set_target", Params: []any{work.TargetForDifficulty(j.difficulty, c.algorithm.DifficultyFactor).String()}})
	}
	params := []any{j.id()}
	for _, field := range zcashFields(j) {
		params = append(params, hex.EncodeToString(field))
	}
	c.send(request{Method: "mining.notify", Params: append(params, true)})
}

// judgeZcash takes the parameters of mining.submit: worker, job id, time, the miner's part of the nonce, solution.
func (p *Pool) judgeZcash(c *connection, j *job, params []any) *refusal {
	ntime, nonce, solution := hexParam(params, 2), slices.Concat(c.session, hexParam(params, 3)), hexParam(params, 4)
	switch {
	case len(nonce) != zcashNonceSize || solution == nil:
		return &refusal{codeOther, "malformed share"}
	case params[1] != j.id():
		return &refusal{codeStale, "stale share"}
	case !bytes.Equal(ntime, littleEndian(j.time)):
		return &refusal{codeOther, "ntime out of range"}
	}
	hash, refused := j.weigh(slices.Concat(append(zcashFields(j), nonce, solution)...))
	if refused != nil {
		return refused
	}
	return p.credit(j, string(hash[:]))
}
