package dialect

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"adit/internal/pool/secret"
	"adit/internal/pool/stratum"
	"adit/internal/work"
)

const (
	maxExtranonce1 = 64
	maxExtranonce2 = 32

	// A pool that hangs up within hangUpWindow of an optional request, without an answer, is taken to dislike it.
	hangUpWindow = 2 * time.Second
)

// v1 is the handshake of Stratum V1, for dialects to embed: mining.subscribe, mining.authorize and the extranonce.
type v1 struct {
	*stratum.Session
	parseSubscription func(first json.RawMessage) (id string)
	parseExtranonce   func(list json.RawMessage, skip int) (extranonce, error)

	subscribed   bool   // on this connection
	subscription string // the pool's id for the session, which the next connection asks to resume
	extranonce   extranonce
	unanswered   map[string]time.Time // when each optional request was sent
}

func (d *v1) start(s *stratum.Session) {
	d.Session, d.subscribed, d.unanswered = s, false, map[string]time.Time{}
}

func (*v1) Frame(r stratum.Request) any { return r }

// subscribe leaves out one more parameter after each refusal: old pools take no session, or not even an agent.
func (d *v1) subscribe(params ...any) error {
	d.subscription = "" // in case the pool hangs up on it
	return d.Subscribe("mining.subscribe", append([]any{}, params...), func(reply stratum.Message) error {
		if refusesSubscription(reply) && len(params) > 0 {
			return d.subscribe(params[:len(params)-1]...)
		}
		return d.takeSubscription(reply)
	})
}

func refusesSubscription(reply stratum.Message) bool {
	_, refused := reply.Refusal()
	return refused || stratum.IsNull(reply.Result) || string(reply.Result) == "false"
}

// takeSubscription reads the reply to mining.subscribe, and logs in.
func (d *v1) takeSubscription(reply stratum.Message) error {
	if r, _ := reply.Refusal(); refusesSubscription(reply) {
		return fmt.Errorf("%w: the pool refused mining.subscribe: %s", stratum.ErrFailed, d.Password.Quote(r.Reason()))
	}
	if err := d.setExtranonce("reply to mining.subscribe", reply.Result, 1); err != nil {
		return err
	}
	d.subscribed = true
	if items, err := stratum.ParseList(reply.Result, 1); err == nil {
		if id := d.parseSubscription(items[0]); len(id) <= stratum.MaxID {
			d.subscription = id
		}
	}
	return d.Login("mining.authorize", func(password secret.Secret) any { return []any{d.User, password} }, d.authorized)
}

// loginRefusal is nil if the reply accepts a login.
func loginRefusal(s *stratum.Session, reply stratum.Message) error {
	// P2Pool's yes is a null result with no error.
	if r, refused := reply.Refusal(); refused || !stratum.IsNull(reply.Result) && !stratum.IsYes(reply.Result) {
		return fmt.Errorf("%w: %s", stratum.ErrUnauthorized, s.Password.Quote(r.Reason()))
	}
	return nil
}

func (d *v1) authorized(reply stratum.Message) error {
	if err := loginRefusal(d.Session, reply); err != nil {
		return err
	}
	if !d.NoExtranonce {
		if err := d.callOptional("mining.extranonce.subscribe", []any{}, func(stratum.Message) error { return nil }); err != nil {
			return err
		}
	}
	return d.AcceptLogin()
}

func (d *v1) Handle(m stratum.Message) error {
	if m.Method == "mining.set_extranonce" {
		return d.setExtranonce(m.Method, m.Params, 0)
	}
	return d.Dispatch(m)
}

// setExtranonce ends the connection at a bad one, since later jobs would be hashed with the wrong extranonce.
func (d *v1) setExtranonce(what string, list json.RawMessage, skip int) error {
	e, err := d.parseExtranonce(list, skip)
	if err != nil {
		return d.Malformed(what, err)
	}
	d.extranonce = e
	return nil
}

// callOptional sends a request of an extension, unless the pool has hung up on one. Many pools send no reply.
func (d *v1) callOptional(method string, params []any, handle stratum.ReplyHandler) error {
	if d.Retried {
		return nil
	}
	d.unanswered[method] = time.Now()
	return d.Call(method, params, func(reply stratum.Message) error {
		delete(d.unanswered, method)
		return handle(reply)
	})
}

// Retry connects again if an optional request is the likely cause of the error.
func (d *v1) Retry(ended error) error {
	hungUp := (work.IsLost(ended) || errors.Is(ended, stratum.ErrClosed)) && !errors.Is(ended, work.ErrTimedOut)
	for _, sent := range d.unanswered {
		if hungUp && time.Since(sent) < hangUpWindow {
			return fmt.Errorf("%w; trying again without Stratum extensions", ended)
		}
	}
	return nil
}

// newJob reads the id and the clean flag of a mining.notify.
func (d *v1) newJob(id, clean json.RawMessage) (stratum.Job, error) {
	if stratum.IsNull(id) || len(id) > stratum.MaxID {
		return stratum.Job{}, fmt.Errorf("the job id is null or longer than %d bytes", stratum.MaxID)
	}
	// An unclear flag counts as set: shares of the older jobs would likely be stale.
	return stratum.Job{ID: id, Clean: stratum.IsNull(clean) || !stratum.IsEmpty(clean), Difficulty: d.Difficulty()}, nil
}

// extranonce is extranonce1 and the size of extranonce2.
type extranonce struct {
	prefix []byte
	size   int
}

func (e extranonce) String() string { return fmt.Sprintf("%x %d", e.prefix, e.size) }

// rollBytes is the low end of roll, big-endian, in so many bytes.
func rollBytes(roll uint64, size int) []byte {
	padded := binary.BigEndian.AppendUint64(make([]byte, maxExtranonce2), roll)
	return padded[len(padded)-size:]
}
