package stratum

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"time"

	"adit/internal/algo"
	"adit/internal/miner"
)

const (
	// loginTimeout bounds the handshake when the client's timeout is longer.
	loginTimeout = 30 * time.Second

	// A pool that hangs up within hangUpWindow of mining.extranonce.subscribe is taken to dislike it.
	hangUpWindow = 2 * time.Second
)

// A session is one connection. The first fields are shared with jobs; the rest belong to the reading goroutine.
type session struct {
	wire
	target     atomic.Pointer[algo.Target] // of the latest difficulty
	authorized chan struct{}               // closed when the login is accepted
	ended      chan struct{}               // closed with the connection

	offer           func(miner.Job)
	opened          time.Time
	subscribed      bool
	loggedIn        bool
	askedExtranonce time.Time // zero once the pool has answered
	extranonce      extranonce
	difficulty      float64
	early           *job   // came before the subscription's reply, so it lacks its extranonce
	live            []*job // oldest first
}

func newSession(c *Client, conn net.Conn, offer func(miner.Job)) *session {
	s := &session{
		wire:       wire{Client: c, conn: conn, waiting: map[uint64]replyHandler{}},
		authorized: make(chan struct{}),
		ended:      make(chan struct{}),
		offer:      offer,
		opened:     time.Now(),
	}
	s.setDifficulty(1)
	return s
}

func (s *session) established() bool { return s.loggedIn && len(s.live) > 0 }

func (s *session) mayHaveMindedExtranonce() bool { return time.Since(s.askedExtranonce) < hangUpWindow }

func (s *session) end() {
	for _, j := range s.live {
		j.void.Store(true)
	}
	close(s.ended)
}

// run reads the pool's lines until one is bad or the connection ends.
func (s *session) run() error {
	if err := s.subscribe(s.Agent); err != nil {
		return err
	}
	lines := bufio.NewReaderSize(s.conn, maxLine)
	for {
		deadline, awaited := s.deadline()
		var line []byte
		err := s.conn.SetReadDeadline(deadline)
		if err == nil {
			line, err = lines.ReadSlice('\n')
		}
		if err != nil {
			return s.explain(err, awaited)
		}
		if err := s.handle(bytes.TrimSpace(line)); err != nil {
			return err
		}
	}
}

// deadline returns when the next line is overdue, and what the session is waiting for. Until the first job the
// deadlines stand still, so that chatter cannot keep a useless connection open.
func (s *session) deadline() (time.Time, string) {
	login := s.opened.Add(min(s.Timeout, loginTimeout))
	switch {
	case !s.subscribed:
		return login, "reply to mining.subscribe"
	case !s.loggedIn:
		return login, "reply to mining.authorize"
	case !s.established():
		return s.opened.Add(s.Timeout), "job"
	}
	return time.Now().Add(s.Timeout), "further message"
}

func (s *session) explain(readErr error, awaited string) error {
	switch {
	case errors.Is(readErr, bufio.ErrBufferFull):
		return fmt.Errorf("%w: the pool sent a line longer than %d bytes", ErrFailed, maxLine)
	case errors.Is(readErr, os.ErrDeadlineExceeded):
		return fmt.Errorf("%w: timed out with no %s", ErrInterrupted, awaited)
	case s.subscribed && !s.loggedIn:
		return fmt.Errorf("%w: the pool closed the connection", ErrUnauthorized)
	}
	var cause *net.OpError
	if errors.As(readErr, &cause) {
		return fmt.Errorf("%w: %w", ErrInterrupted, cause.Err)
	}
	return fmt.Errorf("%w: the pool closed it", ErrInterrupted)
}

func (s *session) handle(line []byte) error {
	if len(line) == 0 {
		return nil
	}
	if s.Dump {
		s.Log.Infof("< %s", s.redact(string(line)))
	}
	var m message
	if json.Unmarshal(line, &m) != nil {
		return fmt.Errorf("%w: the pool sent a malformed line, not a JSON-RPC object: %s", ErrFailed, s.quote(string(line)))
	}
	if m.Method != "" {
		return s.serve(m)
	}
	if handle := s.forget(m.replyID()); handle != nil {
		return handle(m)
	}
	if r, refused := m.refusal(); refused {
		s.Log.Warnf("The pool reports an error: %s", s.quote(r.Message))
	}
	return nil
}

// malformed is the error for a message whose content is wrong.
func (s *session) malformed(what string, cause error) error {
	return fmt.Errorf("%w: bad %s from the pool: %s", ErrFailed, what, s.quote(cause.Error()))
}

func (s *session) subscribe(params ...any) error {
	return s.call("mining.subscribe", append([]any{}, params...), func(reply message) (err error) {
		if r, refused := reply.refusal(); refused || isNull(reply.Result) || string(reply.Result) == "false" {
			if len(params) > 0 {
				return s.subscribe() // old pools take no agent
			}
			return fmt.Errorf("%w: the pool refused mining.subscribe: %s", ErrFailed, s.quote(cmp.Or(r.Message, "no reason given")))
		}
		if s.extranonce, err = parseExtranonce(reply.Result, 1); err != nil {
			return s.malformed("reply to mining.subscribe", err)
		}
		s.subscribed = true
		if s.early != nil {
			s.publish(s.early)
		}
		return s.authorize()
	})
}

func (s *session) authorize() error {
	return s.call("mining.authorize", []any{s.User, secret(s.Password)}, func(reply message) error {
		if verdict := reply.verdict(); verdict.Outcome != miner.Accepted {
			return fmt.Errorf("%w: %s", ErrUnauthorized, s.quote(verdict.Reason))
		}
		s.loggedIn = true
		defer close(s.authorized)
		if s.NoExtranonce {
			return nil
		}
		// Nothing waits for this reply: many pools send none.
		s.askedExtranonce = time.Now()
		return s.call("mining.extranonce.subscribe", []any{}, func(message) error {
			s.askedExtranonce = time.Time{}
			return nil
		})
	})
}
