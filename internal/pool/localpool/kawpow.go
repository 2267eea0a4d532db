package localpool

import "fmt"

// kawPoW is the dialect of Ravencoin's pools.
type kawPoW struct{}

func (kawPoW) subscription(c *connection, _ *job) []any {
	return appendHex([]any{nil}, c.noncePrefix())
}

func (kawPoW) difficulty(j *job) request { return setTarget(j) }

func (kawPoW) notify(_ *connection, j *job) []any {
	return []any{j.id(), j.headerHash(), fmt.Sprintf("%x", *j.seed()), j.target().String(), true, j.height, fmt.Sprintf("%08x", bits)}
}

// share takes: worker, job id, and with 0x the nonce, the header hash and the mix digest.
func (kawPoW) share(c *connection, j *job, params []any) (share, *refusal) {
	nonce := longNonce(textParam(params, 2, "0x"), c.noncePrefix())
	switch {
	case nonce == nil:
		return share{}, malformed
	case textParam(params, 3, "0x") != j.headerHash():
		return share{}, &refusal{codeOther, "wrong header hash"}
	}
	return share{j.ethashHeader(nonce), new(textParam(params, 4, "0x"))}, nil
}
