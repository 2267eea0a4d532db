package localpool

import "fmt"

// ethProxy is eth-proxy as Zano speaks it, with the height in each job.
type ethProxy struct{}

// prepare keeps the older jobs of a block open, since a miner cannot tell that they have ended.
func (ethProxy) prepare(j, last *job) { j.keepsOlder = last != nil && last.height == j.height }

func (ethProxy) work(j *job) []string {
	return []string{"0x" + j.headerHash(), fmt.Sprintf("%#x", *j.seed()), "0x" + j.target().String(), fmt.Sprintf("%#x", j.height)}
}

func (d ethProxy) sendJob(c *connection, j *job) {
	c.send(object{"id": 0, "jsonrpc": "2.0", "result": d.work(j)})
}

func (d ethProxy) answer(c *connection, r request) {
	succeed := func(result any) { c.send(object{"id": r.ID, "jsonrpc": "2.0", "result": result}) }
	_, admitted := c.pool.jobOf(c)
	refused := &refusal{-32601, "method not found"}
	switch {
	case r.Method == "eth_submitLogin":
		c.pool.admit(c, func(*job) { succeed(true) })
		return
	case r.Method == "eth_getWork" && admitted:
		c.pool.admit(c, func(j *job) { succeed(d.work(j)) })
		return
	case r.Method == "eth_submitWork":
		refused = unauthorized
		if params, _ := r.Params.([]any); admitted {
			refused = d.judge(c.pool, params)
		}
		c.pool.count(refused)
	}
	if refused != nil {
		sendRefusal(c, r, refused)
	} else {
		succeed(true)
	}
}

// judge takes, each with 0x: nonce, header hash, mix digest.
func (ethProxy) judge(p *Pool, params []any) *refusal {
	nonce := longNonce(textParam(params, 0, "0x"), nil)
	j := p.openJob((*job).headerHash, textParam(params, 1, "0x"))
	switch {
	case nonce == nil:
		return malformed
	case j == nil:
		return stale
	}
	return p.credit(j, share{j.ethashHeader(nonce), new(textParam(params, 2, "0x"))})
}
