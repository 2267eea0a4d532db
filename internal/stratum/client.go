// Package stratum is a Stratum V1 client: one connection at a time, from the handshake to jobs and shares.
package stratum

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"adit/internal/algo"
	"adit/internal/miner"
	"adit/internal/report"
)

// Every error of Client.Mine is one of these, with the cause. Scripts look for their wording, which is ccminer's.
//
//nolint:staticcheck // they begin log lines, with a proper name
var (
	ErrFailed       = errors.New("Stratum connection failed")
	ErrUnauthorized = errors.New("Stratum authentication failed")
	ErrInterrupted  = errors.New("Stratum connection interrupted")
)

// A Client mines on one pool.
type Client struct {
	Endpoint
	Algorithm       *algo.Algorithm
	Agent           string        // "name/version"
	DifficultyScale float64       // multiplies the pool's difficulty
	Timeout         time.Duration // for connecting, for the first job, and the longest silence after it
	NoExtranonce    bool          // do not send mining.extranonce.subscribe
	Dump            bool          // log every line
	Log             report.Log
}

// Mine connects and offers the pool's jobs until the connection or ctx ends, and then voids them. It reports whether
// the pool got as far as accepting the login and sending a job. The error is never nil.
func (c *Client) Mine(ctx context.Context, offer func(miner.Job)) (established bool, err error) {
	dialer := net.Dialer{Timeout: c.Timeout}
	conn, err := dialer.DialContext(ctx, "tcp", c.Address)
	if err != nil {
		return false, fmt.Errorf("%w: %w", ErrFailed, err)
	}
	return c.mineOn(ctx, conn, offer)
}

func (c *Client) mineOn(ctx context.Context, conn net.Conn, offer func(miner.Job)) (established bool, err error) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	s := newSession(c, conn, offer)
	defer s.end()
	err = s.run()
	if ctx.Err() == nil && errors.Is(err, ErrInterrupted) && s.mayHaveMindedExtranonce() {
		c.Log.Debugf("The pool hung up after mining.extranonce.subscribe, so it will not be sent again")
		c.NoExtranonce = true
	}
	return s.established(), err
}
