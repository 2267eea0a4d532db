package localpool

import (
	"bytes"
	"math/big"
	"slices"

	"adit/internal/work"
)

// ergo is the dialect of Ergo's pools. Its target is harder than a share's by the difficulty, as ErgoStratumServer's is.
type ergo struct{}

const ergoDifficulty, ergoVersion = 16, "00000002"

func (ergo) subscription(c *connection, _ *job) []any {
	return append(appendHex([]any{nil}, c.noncePrefix()), longNonceSize-len(c.noncePrefix()))
}

// eased is the difficulty. Miners take none that leaves a target this easy.
func (ergo) eased(j *job) int64 {
	if j.target()[31] != 0 {
		return 1
	}
	return ergoDifficulty
}

func (d ergo) difficulty(j *job) request { return setDifficulty(float64(d.eased(j))) }

func (d ergo) notify(_ *connection, j *job) []any {
	target := j.target()
	bound := new(big.Int).SetBytes(reversed(target[:]))
	return []any{j.id(), j.height, j.headerHash(), "", "", ergoVersion, bound.Div(bound, big.NewInt(d.eased(j))).String(), "", true}
}

// share takes: worker, job id, the nonce without its prefix, a time that is unused, the whole nonce.
func (ergo) share(c *connection, j *job, params []any) (share, *refusal) {
	nonce := longNonce(textParam(params, 4, ""), c.noncePrefix())
	if textParam(params, 3, "") == "" || !bytes.Equal(nonce, slices.Concat(c.noncePrefix(), hexParam(params, 2))) {
		return share{}, malformed
	}
	return share{Header: work.Header{Bytes: slices.Concat(j.otherRoot[:], nonce), Height: uint64(j.height)}}, nil
}
