package dialect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"adit/internal/pool/ethwork"
	"adit/internal/pool/longnonce"
	"adit/internal/pool/secret"
	"adit/internal/pool/stratum"
	"adit/internal/work"
)

// ethProxy is a node's eth_getWork and eth_submitWork behind a login. A job is a result, whether or not it was asked
// for, and has no id and no prefix.
type ethProxy struct {
	*stratum.Session
	worker     string
	height     uint64 // of the latest job, if the pool tells it
	understood bool   // the pool has shown that it knows the login's method
}

// proxyParams are those of every request. The rig's name goes beside them, since pools read it from each share.
type proxyParams struct {
	list   []any
	worker string
}

func (*ethProxy) Retry(error) error { return nil }

func (*ethProxy) Frame(r stratum.Request) any {
	params, ok := r.Params.(proxyParams)
	if !ok {
		return r
	}
	r.Params = append([]any{}, params.list...)
	return struct {
		stratum.Request
		Version string `json:"jsonrpc"`
		Worker  string `json:"worker,omitempty"`
	}{r, "2.0", params.worker}
}

func (d *ethProxy) Handshake(s *stratum.Session) error {
	address, worker, _ := strings.Cut(s.User, ".")
	*d = ethProxy{Session: s, worker: worker}
	return d.Login("eth_submitLogin", func(password secret.Secret) any { return proxyParams{[]any{address, password}, worker} }, d.loggedIn)
}

func (d *ethProxy) loggedIn(reply stratum.Message) error {
	const noSuchMethod = -32601
	r, _ := reply.Refusal()
	if r.Code == noSuchMethod || r.Says("method", "unsupported request", "not supported") {
		return fmt.Errorf("%w: the pool does not know eth_submitLogin: %s", stratum.ErrFailed, d.Password.Quote(r.Reason()))
	}
	d.understood = true
	if err := loginRefusal(d.Session, reply); err != nil {
		return err
	}
	// Handle takes the work itself.
	err := d.Call("eth_getWork", proxyParams{worker: d.worker}, func(reply stratum.Message) error {
		r, _ := reply.Refusal()
		d.Log.Warnf("The pool has no work yet: %s", d.Password.Quote(r.Reason()))
		return nil
	})
	if err != nil {
		return err
	}
	return d.AcceptLogin()
}

func (d *ethProxy) Handle(m stratum.Message) error {
	if m.Method != "" || !bytes.HasPrefix(m.Result, []byte("[")) {
		return d.Dispatch(m)
	}
	if stratum.IsEmpty(m.Result) { // Zano's node is catching up
		return awaitWork(d.Session)
	}
	w, err := ethwork.Parse(d.Algorithm, m.Result)
	if err != nil {
		return d.UnusableJob("job", err)
	}
	worker, height := d.worker, w.Start.Height
	j := longJob{
		job:   stratum.Job{ID: json.RawMessage(fmt.Sprintf(`"%x"`, w.Start.Bytes[:8])), Clean: height != d.height, Difficulty: d.ChangeTarget(w.Target)},
		start: w.Start, facts: work.Facts{Height: uint32(height)},
		submit: func(nonces *longnonce.Series, share work.Share) stratum.Request {
			return stratum.Request{Method: "eth_submitWork", Params: proxyParams{w.Submission(nonces, share), worker}}
		},
	}
	d.height = height
	return d.AfterLogin(func() error { return j.publish(d.Session, nil) })
}
