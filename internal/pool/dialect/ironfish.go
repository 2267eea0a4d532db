package dialect

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"adit/internal/pool/longnonce"
	"adit/internal/pool/secret"
	"adit/internal/pool/stratum"
	"adit/internal/work"
)

// Where an Iron Fish header has its height and the network's target.
const ironFishHeight, ironFishTarget, ironFishHeaderSize = 32, 132, 180

var ironFishUser = regexp.MustCompile(`^([[:xdigit:]]{64})\.(.*)$`)

// ironFish is version 3 of Iron Fish's Stratum. The pool numbers its own messages, and names a request inside the one
// that answers it. It bans for any line that is not a request, so nothing that it sends is answered.
type ironFish struct {
	*stratum.Session
	prefix     []byte
	subscribed bool
	hasTarget  bool
	latest     *longJob // nil while there is no work
}

// ironFishBody has the fields of all the pool's messages.
type ironFishBody struct {
	Prefix          json.RawMessage `json:"xn"`
	Job             json.RawMessage `json:"miningRequestId"`
	Target, Header  json.RawMessage
	ID, Result      json.RawMessage
	Message, Reason json.RawMessage
}

func (*ironFish) Retry(error) error { return nil }

func (*ironFish) Frame(r stratum.Request) any {
	return struct {
		ID     uint64 `json:"id"`
		Method string `json:"method"`
		Body   any    `json:"body"`
	}{r.ID, r.Method, r.Params}
}

func (d *ironFish) Handshake(s *stratum.Session) error {
	*d = ironFish{Session: s}
	subscription := struct {
		Version int      `json:"version"`
		Agent   string   `json:"agent"`
		Address string   `json:"publicAddress"`
		Name    string   `json:"name,omitempty"`
		Extend  []string `json:"extend"` // NiceHash's way to ask for verdicts
	}{3, d.UserAgent, d.User, "", []string{"mining.submitted"}}
	// Iron Fish's own pool bans for anything after the address. An account elsewhere keeps its dot.
	if parts := ironFishUser.FindStringSubmatch(d.User); parts != nil {
		subscription.Address, subscription.Name = parts[1], parts[2]
	}
	return d.Login("mining.subscribe", func(secret.Secret) any { return subscription }, func(reply stratum.Message) error {
		return loginRefusal(s, reply)
	})
}

func (d *ironFish) Handle(m stratum.Message) error {
	var frame struct{ Body, Error ironFishBody }
	_ = json.Unmarshal(m.Raw, &frame) // a part of the wrong type stays empty, and is refused where it is needed
	body := frame.Body
	switch m.Method {
	case "":
		return d.Dispatch(stratum.Message{ID: frame.Error.ID, Error: m.Error})
	case "mining.submitted":
		verdict := stratum.Message{ID: body.ID, Result: body.Result}
		if !stratum.IsYes(body.Result) {
			verdict.Error = body.Message
		}
		return d.Dispatch(verdict)
	case "mining.subscribed":
		return d.takeSubscription(body)
	case "mining.set_target":
		return d.takeTarget(body)
	case "mining.notify":
		return d.takeJob(body)
	case "mining.wait_for_work":
		d.latest = nil
		return awaitWork(d.Session)
	case "mining.disconnect":
		why := d.Password.Quote(cmp.Or(stratum.Unquoted(body.Message), stratum.Unquoted(body.Reason), "no reason given"))
		if !d.subscribed {
			return fmt.Errorf("%w: %s", stratum.ErrUnauthorized, why)
		}
		return fmt.Errorf("%w: the pool has sent us away: %s", stratum.ErrFailed, why)
	}
	d.Log.Debugf("The pool sent %s, which is not supported", d.Password.Quote(m.Method))
	return nil
}

func (d *ironFish) takeSubscription(body ironFishBody) (err error) {
	d.prefix, err = readPrefix(body.Prefix)
	if err != nil {
		return d.Malformed("mining.subscribed", err)
	}
	d.subscribed = true
	return cmp.Or(d.AcceptLogin(), d.publishLatest())
}

func (d *ironFish) takeTarget(body ironFishBody) error {
	var h stratum.HexReader
	target := h.Target(body.Target)
	if h.Err != nil {
		return d.Unusable("mining.set_target", h.Err)
	}
	d.ChangeTarget(target)
	d.hasTarget = true
	return d.publishLatest()
}

func (d *ironFish) takeJob(body ironFishBody) error {
	var h stratum.HexReader
	header := make([]byte, ironFishHeaderSize)
	h.Exactly("the header", body.Header, header)
	id, err := strconv.ParseUint(stratum.Unquoted(body.Job), 10, 64)
	if err != nil {
		err = errors.New("the miningRequestId is not a number")
	}
	if err := cmp.Or(h.Err, err); err != nil {
		return d.UnusableJob("mining.notify", err)
	}
	facts := work.Facts{Height: binary.LittleEndian.Uint32(header[ironFishHeight:])}
	if network := [32]byte(header[ironFishTarget:]); network != [32]byte{} {
		slices.Reverse(network[:])
		facts.NetworkDifficulty = work.Difficulty(network, d.Algorithm.DifficultyFactor)
	}
	d.latest = &longJob{
		job:   stratum.Job{ID: strconv.AppendUint(nil, id, 10), Clean: true},
		start: work.Header{Bytes: header[:len(header)-longnonce.Size]}, facts: facts,
		submit: func(nonces *longnonce.Series, share work.Share) stratum.Request {
			return stratum.Request{Method: "mining.submit", Params: struct {
				Job   uint64 `json:"miningRequestId"`
				Nonce string `json:"randomness"`
			}{id, nonces.Nonce(share)}}
		},
	}
	return d.publishLatest()
}

// publishLatest waits for a target, since the default would make every hash a share.
func (d *ironFish) publishLatest() error {
	if !d.subscribed || !d.hasTarget || d.latest == nil {
		return nil
	}
	d.latest.job.Difficulty = d.Difficulty()
	return d.latest.publish(d.Session, d.prefix)
}
