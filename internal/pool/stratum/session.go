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

	"adit/internal/pool/secret"
	"adit/internal/work"
)

// A Session is one connection. Only the goroutine that reads from the pool may use it, but for the fields that
// Submit shares.
type Session struct {
	Remote    string  // the host:port of this connection, which a redirect may have changed
	Retried   bool    // Dialect.Retry has asked for a connection during this call of Client.Mine
	LineLimit int     // MaxLine, unless the dialect raises it
	Stream    *Stream // nil unless a value too long for any line is awaited
	// FirstReplyTimeout, if set, cuts short the wait for a pool that says nothing at all.
	FirstReplyTimeout time.Duration

	// Shared with Submit.
	wire
	difficulty atomic.Pointer[Difficulty]
	alive      context.Context // ends with the connection
	handedOver chan struct{}   // closed once the next connection has adopted what jobs it can, or has failed

	// Shared with Renew.
	connected  time.Time
	newest     atomic.Pointer[liveJob]
	submitting atomic.Int32
	renewing   atomic.Bool

	offer     func(work.SourceJob)
	opened    time.Time
	step      string // the method whose reply the handshake waits for
	loginSent bool
	loggedIn  bool
	early     func() error // publishes a job that came before the login was accepted
	heard     time.Time    // when the last usable line came
	skipped   skipped
	live      []*liveJob // oldest first
}

func newSession(c *Client, address string, conn net.Conn, retried bool, offer func(work.SourceJob)) *Session {
	s := &Session{
		Remote: address, Retried: retried, LineLimit: MaxLine, offer: offer, opened: time.Now(), connected: time.Now(),
		wire:       wire{Client: c, conn: conn, writing: make(chan struct{}, 1), waiting: map[uint64]ReplyHandler{}},
		handedOver: make(chan struct{}),
	}
	s.difficulty.Store(&Difficulty{Stated: 1})
	return s
}

// Subscribe is Call for a step of the handshake before the login.
func (s *Session) Subscribe(method string, params any, handle ReplyHandler) error {
	s.step = method
	return s.Call(method, params, handle)
}

// Login is Call for the request that has the password, which is masked in the protocol dump.
func (s *Session) Login(method string, params func(password secret.Secret) any, handle ReplyHandler) error {
	s.step, s.loginSent = method, true
	defer s.lockWriting()()
	_, err := s.request(Request{Method: method, Params: params(s.Password)}, params(secret.Mask), handle)
	return err
}

// AcceptLogin ends the handshake, and publishes any job that came early.
func (s *Session) AcceptLogin() error {
	s.loggedIn = true
	if s.early == nil {
		return nil
	}
	return s.early()
}

// AfterLogin calls publish now if the login has been accepted, and else when it is. Only the latest is kept.
func (s *Session) AfterLogin(publish func() error) error {
	if s.loggedIn {
		return publish()
	}
	s.early = publish
	return nil
}

// RestartJobTimeout gives the pool the whole timeout for its first job again.
func (s *Session) RestartJobTimeout() { s.opened = time.Now() }

// HasJob reports whether a job has been published on this connection.
func (s *Session) HasJob() bool { return len(s.live) > 0 }

func (s *Session) hasEnded() bool { return s.alive.Err() != nil }

// run reads the pool's lines until no work can be had, or the connection or ctx ends.
func (s *Session) run(ctx context.Context) error {
	defer s.conn.Close()
	alive, end := context.WithCancel(context.Background())
	s.alive = alive
	defer end()
	defer context.AfterFunc(ctx, func() { s.conn.Close() })()

	if err := s.Dialect.Handshake(s); err != nil {
		return err
	}
	lines := bufio.NewReaderSize(s.conn, MaxLine)
	for {
		line, err := s.readLine(lines)
		if err == nil {
			err = s.handle(line)
		}
		if err := s.skipIfUnusable(err); err != nil {
			return err
		}
	}
}

// deadline returns when the next line is overdue, and what the session is waiting for. Until the first job the
// deadlines stand still, so that chatter cannot keep a useless connection open.
func (s *Session) deadline() (time.Time, string) {
	switch {
	case s.heard.IsZero() && s.FirstReplyTimeout > 0:
		return s.opened.Add(min(s.Timeout, loginTimeout, s.FirstReplyTimeout)), "reply to " + s.step
	case !s.loggedIn:
		return s.opened.Add(min(s.Timeout, loginTimeout)), "reply to " + s.step
	case !s.HasJob() && s.skipped.badJobs > 0:
		return s.skipped.badJobAt.Add(min(s.Timeout, badJobPatience)), "job"
	case !s.HasJob():
		return s.opened.Add(s.Timeout), "job"
	}
	return s.heard.Add(s.Timeout), "further message"
}

func (s *Session) explain(readErr error, awaited string) error {
	switch {
	case !s.HasJob() && s.skipped.last != nil && (s.loggedIn || !s.loginSent):
		return fmt.Errorf("%w: no usable %s, but a %s", ErrFailed, awaited, s.skipped.last.Error())
	case errors.Is(readErr, os.ErrDeadlineExceeded):
		return fmt.Errorf("%w: %w with no %s", ErrInterrupted, work.ErrTimedOut, awaited)
	case s.loginSent && !s.loggedIn:
		return fmt.Errorf("%w: %w", ErrUnauthorized, ErrClosed)
	}
	if cause, ok := errors.AsType[*net.OpError](readErr); ok {
		return fmt.Errorf("%w: %w", ErrInterrupted, cause.Err)
	}
	return fmt.Errorf("%w: %w", ErrInterrupted, ErrClosed)
}

// ErrClosed is in the error of a connection that the pool has closed.
var ErrClosed = errors.New("the pool closed the connection")

// handle acts on each message of a line. Some pools leave out the newline between two.
func (s *Session) handle(line []byte) error {
	line = bytes.Trim(line, " \t\r\n\x00\ufeff")
	if s.ProtocolDump && len(line) > 0 {
		s.Log.Infof("< %s", s.Password.Redact(string(line)))
	}
	messages := json.NewDecoder(bytes.NewReader(line))
	for messages.InputOffset() < int64(len(line)) {
		var m Message
		start := messages.InputOffset()
		if messages.Decode(&m) != nil {
			return s.Unusable("line", fmt.Errorf("not a JSON-RPC object: %s", line))
		}
		m.Raw, s.heard = line[start:messages.InputOffset()], time.Now()
		if err := s.skipIfUnusable(s.Dialect.Handle(m)); err != nil {
			return err
		}
	}
	return nil
}
