package stratum

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"time"

	"adit/internal/algo"
	"adit/internal/source"
)

// A session is one connection. The first fields are shared with jobs; the rest belong to the reading goroutine.
type session struct {
	wire
	target    atomic.Pointer[algo.Target] // of the latest difficulty
	ended     chan struct{}               // closed with the connection
	succeeded chan struct{}               // closed once the next connection has adopted what jobs it can, or has failed

	address    string
	offer      func(source.Job)
	opened     time.Time
	subscribed bool
	loggedIn   bool
	extensions
	following
	extranonce extranonce
	difficulty float64
	early      *job   // came before the login was accepted
	live       []*job // oldest first
}

func newSession(c *Client, address string, conn net.Conn, plain bool, offer func(source.Job)) *session {
	s := &session{
		wire:       wire{Client: c, conn: conn, waiting: map[uint64]replyHandler{}},
		ended:      make(chan struct{}),
		succeeded:  make(chan struct{}),
		address:    address,
		offer:      offer,
		opened:     time.Now(),
		extensions: extensions{plain: plain, unanswered: map[string]time.Time{}},
	}
	s.setDifficulty(1)
	return s
}

func (s *session) established() bool { return len(s.live) > 0 }

func (s *session) hasEnded() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

// run reads the pool's lines until one is bad, or the connection or ctx ends.
func (s *session) run(ctx context.Context) error {
	defer s.conn.Close()
	defer close(s.ended)
	defer context.AfterFunc(ctx, func() { s.conn.Close() })()

	if err := s.greet(); err != nil {
		return err
	}
	lines := bufio.NewReaderSize(s.conn, maxLine)
	for {
		line, err := s.readLine(lines)
		if err != nil {
			return err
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
	case !s.loggedIn && s.speaksLogin():
		return login, "reply to login"
	case !s.loggedIn:
		return login, "reply to mining.authorize"
	case !s.established():
		return s.opened.Add(s.Timeout), "job"
	}
	return time.Now().Add(s.Timeout), "further message"
}

func (s *session) explain(readErr error, awaited string) error {
	switch {
	case errors.Is(readErr, os.ErrDeadlineExceeded):
		return fmt.Errorf("%w: %w with no %s", errInterrupted, errTimedOut, awaited)
	case s.subscribed && !s.loggedIn:
		return fmt.Errorf("%w: %w", errUnauthorized, errClosed)
	}
	if cause, ok := errors.AsType[*net.OpError](readErr); ok {
		return fmt.Errorf("%w: %w", errInterrupted, cause.Err)
	}
	return fmt.Errorf("%w: %w", errInterrupted, errClosed)
}

var (
	errTimedOut = errors.New("timed out")
	errClosed   = errors.New("the pool closed the connection")
)

func (s *session) handle(line []byte) error {
	if len(line) == 0 {
		return nil
	}
	if s.Dump {
		s.Log.Infof("< %s", s.Password.Redact(string(line)))
	}
	var m message
	if json.Unmarshal(line, &m) != nil {
		return fmt.Errorf("%w: the pool sent a malformed line, not a JSON-RPC object: %s", errFailed, s.Password.Quote(string(line)))
	}
	if m.Method != "" {
		return s.serve(m)
	}
	if handle := s.forget(m.replyID()); handle != nil {
		return handle(m)
	}
	if r, refused := m.refusal(); refused {
		s.Log.Warnf("The pool reports an error: %s", s.Password.Quote(r.Message))
	}
	return nil
}

// malformed is the error for a message whose content is wrong.
func (s *session) malformed(what string, cause error) error {
	return fmt.Errorf("%w: bad %s from the pool: %s", errFailed, what, s.Password.Quote(cause.Error()))
}
