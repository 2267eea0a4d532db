package localpool

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// ethash serves each miner in the one of Ethash's two dialects that it speaks.
type ethash struct{ ethProxy }

func (d ethash) answer(c *connection, r request) {
	if strings.HasPrefix(r.Method, "eth_") {
		d.ethProxy.answer(c, r)
	} else {
		v1{ethStratum{}}.answer(c, r)
	}
}

func (d ethash) sendJob(c *connection, j *job) {
	if c.subscribed {
		v1{ethStratum{}}.sendJob(c, j)
	} else {
		d.ethProxy.sendJob(c, j)
	}
}

// ethStratum is EthereumStratum/1.0.0.
type ethStratum struct{}

func (ethStratum) subscription(c *connection, _ *job) []any {
	return appendHex([]any{[]any{"mining.notify", hex.EncodeToString(c.session), "EthereumStratum/1.0.0"}}, c.noncePrefix())
}

func (ethStratum) difficulty(j *job) request { return setDifficulty(j.difficulty) }

func (ethStratum) notify(_ *connection, j *job) []any {
	return []any{j.id(), fmt.Sprintf("%x", *j.seed()), j.headerHash(), true}
}

// share takes: worker, job id, the nonce without its prefix.
func (ethStratum) share(c *connection, j *job, params []any) (share, *refusal) {
	nonce := slices.Concat(c.noncePrefix(), hexParam(params, 2))
	if len(nonce) != longNonceSize {
		return share{}, malformed
	}
	// The miner knows only the seed, which at Etchash's early heights is not enough to tell the epoch.
	header := j.ethashHeader(nonce)
	header.Height, header.Seed = 0, j.seed()
	return share{Header: header}, nil
}
