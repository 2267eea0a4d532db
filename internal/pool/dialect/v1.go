package stratum

import (
	"cmp"
	"encoding/json"
	"fmt"
)

// greet starts the handshake, whose further steps run as the replies come.
func (s *session) greet() error {
	if s.speaksLogin() {
		return s.login()
	}
	if s.speaksZcash() {
		return s.subscribeToZcash()
	}
	// BIP 310 wants this first. Pools of other algorithms seldom know it, so they are asked only in need.
	if s.Algorithm.Name == "sha256d" || s.cramped {
		if err := s.askToRollVersions(); err != nil {
			return err
		}
	}
	if s.subscription != "" {
		return s.subscribe(s.Agent, s.subscription)
	}
	return s.subscribe(s.Agent)
}

// subscribe leaves out one more parameter after each refusal: old pools take no session, or not even an agent.
func (s *session) subscribe(params ...any) error {
	s.subscription = "" // in case the pool hangs up on it
	return s.call("mining.subscribe", append([]any{}, params...), func(reply message) (err error) {
		if r, refused := reply.refusal(); refused || isNull(reply.Result) || string(reply.Result) == "false" {
			if len(params) > 0 {
				return s.subscribe(params[:len(params)-1]...)
			}
			return fmt.Errorf("%w: the pool refused mining.subscribe: %s", errFailed, s.Password.Quote(cmp.Or(r.Message, "no reason given")))
		}
		if err = s.setExtranonce(reply.Result, 1); err != nil {
			return s.malformed("reply to mining.subscribe", err)
		}
		s.subscribed, s.subscription = true, parseSubscription(reply.Result, s.Algorithm.Dialect)
		return s.authorize()
	})
}

// setExtranonce reads a list whose extranonce1 follows skip other items.
func (s *session) setExtranonce(list json.RawMessage, skip int) (err error) {
	if s.speaksZcash() {
		s.extranonce, err = parseZcashExtranonce(list, skip)
	} else {
		s.extranonce, err = parseExtranonce(list, skip)
	}
	return err
}

func (s *session) authorize() error {
	return s.call("mining.authorize", []any{s.User, s.Password}, func(reply message) error {
		// P2Pool's yes is a null result with no error.
		if _, refused := reply.refusal(); refused || !isNull(reply.Result) && !isYes(reply.Result) {
			return fmt.Errorf("%w: %s", errUnauthorized, s.Password.Quote(reply.verdict().Reason))
		}
		s.loggedIn = true
		if !s.NoExtranonce {
			if err := s.ask("mining.extranonce.subscribe", []any{}, func(message) error { return nil }); err != nil {
				return err
			}
		}
		if s.early == nil {
			return nil
		}
		return s.admit(s.early)
	})
}
