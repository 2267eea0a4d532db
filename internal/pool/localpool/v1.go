package localpool

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
)

// v1 is Stratum V1, whose forms differ in their jobs and shares.
type v1 struct{ v1Form }

type v1Form interface {
	subscription(c *connection, j *job) []any
	difficulty(j *job) request
	notify(c *connection, j *job) []any
	// share reads the parameters of mining.submit.
	share(c *connection, j *job, params []any) (share, *refusal)
}

type reply struct {
	ID     json.RawMessage `json:"id"`
	Result any             `json:"result"`
	Error  []any           `json:"error"`
}

func (v1) prepare(_, _ *job) {}

func (d v1) answer(c *connection, r request) {
	params, _ := r.Params.([]any)
	j, admitted := c.pool.jobOf(c)
	var refused *refusal
	switch r.Method {
	case "mining.subscribe":
		if resumed := hexParam(params, 1); len(resumed) == sessionSize {
			c.session = resumed
		}
		c.send(reply{ID: r.ID, Result: d.subscription(c, j)})
		return
	case "mining.authorize":
		defer c.pool.admit(c, func(j *job) {
			c.subscribed = true
			d.sendJob(c, j)
		})
	case "mining.submit":
		refused = unauthorized
		if admitted {
			refused = d.judge(c, j, params)
		}
		c.pool.count(refused)
	default:
		refused = notSupported
	}
	if refused != nil {
		c.send(reply{ID: r.ID, Error: []any{refused.code, refused.text, nil}})
	} else {
		c.send(reply{ID: r.ID, Result: true})
	}
}

func (d v1) judge(c *connection, j *job, params []any) *refusal {
	named := c.pool.openJob((*job).id, textParam(params, 1, ""))
	s, refused := d.share(c, cmp.Or(named, j), params)
	if refused != malformed && named == nil {
		return stale
	}
	if refused != nil {
		return refused
	}
	return c.pool.credit(named, s)
}

func (d v1) sendJob(c *connection, j *job) {
	if c.difficulty != j.difficulty {
		c.difficulty = j.difficulty
		c.send(d.difficulty(j))
	}
	c.send(request{Method: "mining.notify", Params: d.notify(c, j)})
}

func setDifficulty(difficulty float64) request {
	return request{Method: "mining.set_difficulty", Params: []any{difficulty}}
}

func setTarget(j *job) request {
	return request{Method: "mining.set_target", Params: []any{j.target().String()}}
}

// appendHex adds fields to a list of parameters.
func appendHex(params []any, fields ...[]byte) []any {
	for _, field := range fields {
		params = append(params, hex.EncodeToString(field))
	}
	return params
}

// hexParam returns nil unless parameter i is a hex string.
func hexParam(params []any, i int) []byte {
	if i >= len(params) {
		return nil
	}
	text, _ := params[i].(string)
	data, err := hex.DecodeString(text)
	if err != nil {
		return nil
	}
	return data
}
