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

	"adit/internal/pool/source"
)

// A session is one connection. The first fields are shared with jobs; the rest belong to the reading goroutine.
type session struct {
	wire
	goal      atomic.Pointer[goal] // the latest
	ended     chan struct{}        // closed with the connection
	succeeded chan struct{}        // closed once the next connection has adopted what jobs it can, or has failed

	address    string
	offer      func(source.Job)
	opened     time.Time
	subscribed bool
	loggedIn   bool
	extensions
	following
	extranonce extranonce
	heard      time.Time // when the last usable line came
	skipped    skipped
	early      *job   // came before the login was accepted
	live       []*job // oldest first
}

func newSession(c *Client, address string, conn net.Conn, plain bool, offer func(source.Job)) *session {
	s := &session{
		wire:       wire{Client: c, conn: conn, writing: make(chan struct{}, 1), waiting: map[uint64]replyHandler{}},
		ended:      make(chan struct{}),
		succeeded:  make(chan struct{}),
		address:    address,
		offer:      offer,
		opened:     time.Now(),
		extensions: extensions{plain: plain, unanswered: map[string]time.Time{}},
	}
	s.goal.Store(&goal{difficulty: 1})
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

// run reads the pool's lines until no work can be had, or the connection or ctx ends.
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
		if err == nil {
			err = s.handle(line)
		}
		if err := s.passOver(err); err != nil {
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
	case !s.established() && s.skipped.badJobs > 0:
		return s.skipped.badJobAt.Add(min(s.Timeout, badJobPatience)), "job"
	case !s.established():
		return s.opened.Add(s.Timeout), "job"
	}
	return s.heard.Add(s.Timeout), "further message"
}

func (s *session) explain(readErr error, awaited string) error {
	switch {
	case !s.established() && s.skipped.last != nil && (s.loggedIn || !s.subscribed):
		return fmt.Errorf("%w: no usable %s, but a %s", errFailed, awaited, s.skipped.last.Error())
	case errors.Is(readErr, os.ErrDeadlineExceeded):
		return fmt.Errorf("%w: %w with no %s", errInterrupted, source.ErrTimedOut, awaited)
	case s.subscribed && !s.loggedIn:
		return fmt.Errorf("%w: %w", errUnauthorized, errClosed)
	}
	if cause, ok := errors.AsType[*net.OpError](readErr); ok {
		return fmt.Errorf("%w: %w", errInterrupted, cause.Err)
	}
	return fmt.Errorf("%w: %w", errInterrupted, errClosed)
}

var errClosed = errors.New("the pool closed the connection")

// handle acts on each message of a line. Some pools leave out the newline between two.
func (s *session) handle(line []byte) error {
	line = bytes.Trim(line, " \t\r\n\x00\ufeff")
	if s.Dump && len(line) > 0 {
		s.Log.Infof("< %s", s.Password.Redact(string(line)))
	}
	messages := json.NewDecoder(bytes.NewReader(line))
	for messages.InputOffset() < int64(len(line)) {
		var m message
		if messages.Decode(&m) != nil {
			return s.unusable("line", fmt.Errorf("not a JSON-RPC object: %s", line))
		}
		s.heard = time.Now()
		if err := s.passOver(s.dispatch(m)); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) dispatch(m message) error {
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
