package localpool

import (
	"encoding/binary"
	"slices"
	"strings"
)

// kaspa is the dialect of Kaspa's Stratum bridge. No job ends another, and the prefix follows the subscription.
type kaspa struct{ v1 }

func (kaspa) prepare(j, _ *job) { j.keepsOlder = true }

func (d kaspa) answer(c *connection, r request) {
	d.v1.answer(c, r)
	if r.Method == "mining.subscribe" {
		c.send(request{Method: "set_extranonce", Params: appendHex(nil, c.noncePrefix())})
	}
}

type kaspaForm struct{}

func (kaspaForm) subscription(*connection, *job) []any { return []any{true, "EthereumStratum/1.0.0"} }

func (kaspaForm) difficulty(j *job) request { return setDifficulty(j.difficulty) }

func (kaspaForm) notify(_ *connection, j *job) []any {
	var words []uint64
	for word := range slices.Chunk(j.otherRoot[:], 8) {
		words = append(words, binary.LittleEndian.Uint64(word))
	}
	return []any{j.id(), words, j.milliseconds()}
}

// share takes: worker, job id, nonce.
func (kaspaForm) share(c *connection, j *job, params []any) (share, *refusal) {
	nonce := longNonce(strings.TrimPrefix(textParam(params, 2, ""), "0x"), c.noncePrefix())
	if nonce == nil {
		return share{}, malformed
	}
	return j.shareOf(slices.Concat(j.otherRoot[:], binary.LittleEndian.AppendUint64(nil, j.milliseconds()), make([]byte, 32), reversed(nonce))), nil
}
