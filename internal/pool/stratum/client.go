// Package stratum is a Stratum V1 client: one connection at a time, from the handshake to jobs and shares.
package stratum

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"adit/internal/algo"
	"adit/internal/algo/wildkeccak"
	"adit/internal/pool/dial"
	"adit/internal/pool/source"
	"adit/internal/report"
)

// Every error of Client.Mine is one of these, with the cause. Scripts look for their wording, which is ccminer's.
//
//nolint:staticcheck // they begin log lines, with a proper name
var (
	errFailed       = errors.New("Stratum connection failed")
	errUnauthorized = fmt.Errorf("Stratum %w", source.ErrLoginRefused)
	errInterrupted  = source.Lost("Stratum connection interrupted")
)

const (
	// loginTimeout bounds connecting, and then the handshake, when the client's timeout is longer.
	loginTimeout = 30 * time.Second

	// A pool may redirect maxRedirects times in a row, not counting connections that have lasted for settled.
	maxRedirects = 3
	settled      = 10 * time.Second
)

// A Client mines on one pool. It is a source.Source.
type Client struct {
	Address  string    // host:port
	Dial     dial.Func // also serves redirects, which so keep TLS and the proxy
	User     string
	Password source.Secret

	Algorithm     *algo.Algorithm
	Agent         string // "name/version"
	Multiplier    Multiplier
	Timeout       time.Duration // for the first job, for a verdict, and the longest silence
	SubmitStale   bool          // send shares of jobs that a clean one has replaced
	Vote          uint16        // for Heavycoin's block reward; 0 is none
	NoExtranonce  bool          // do not send mining.extranonce.subscribe
	AllowRedirect bool          // follow client.reconnect to other hosts
	Dump          bool          // log every line
	Log           report.Log

	// Scratchpad is for wildkeccak. Each connection starts from the one here, and leaves each newer one here.
	Scratchpad *atomic.Pointer[wildkeccak.Pad]

	// What one connection leaves to the next.
	subscription string    // the pool's name for the session
	cramped      bool      // extranonce2 had little room
	predecessor  *session  // whose shares wait for the next connection
	lastFetch    time.Time // of a whole scratchpad
}

// Mine implements source.Source. It follows redirects, but each call starts at the configured address.
func (c *Client) Mine(ctx context.Context, offer func(source.Job)) error {
	address, plain, rewound, redirects := c.Address, false, false, 0
	for {
		s, err := c.connect(ctx, address, plain, offer)
		if err == nil {
			err = s.run(ctx)
		}
		to, redirected := errors.AsType[*redirect](err)
		switch {
		case ctx.Err() != nil:
		case redirected:
			if time.Since(s.opened) >= settled {
				redirects = 0
			}
			if redirects++; redirects > maxRedirects {
				err = fmt.Errorf("%w: the pool has redirected %d times in a row", errFailed, redirects)
				break
			}
			c.Log.Infof("Server requested reconnection to %s", c.Password.Quote(to.address))
			select {
			case <-time.After(to.wait):
				address = to.address
				continue
			case <-ctx.Done():
			}
		case s != nil && s.hungUpOnExtension(err):
			c.Log.Warnf("%v; trying again without Stratum extensions", err)
			plain = true
			continue
		case errors.Is(err, errRewound) && !rewound:
			c.Log.Warnf("%v", err)
			rewound = true
			continue
		}
		if ctx.Err() != nil || c.predecessor != s {
			c.handOver(nil)
		}
		return err
	}
}

func (c *Client) connect(ctx context.Context, address string, plain bool, offer func(source.Job)) (*session, error) {
	limit := min(c.Timeout, loginTimeout)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	conn, err := c.Dial(ctx, address)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%w: %w: no connection within %g s", errFailed, source.ErrTimedOut, limit.Seconds())
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s", errFailed, c.Password.Quote(err.Error()))
	}
	return newSession(c, address, conn, plain, offer), nil
}

// handOver passes the last working connection's jobs on to the next, which is nil if there will be none in time.
func (c *Client) handOver(next *session) {
	if last := c.predecessor; last != nil {
		if next != nil {
			next.adopt(last.live)
		}
		close(last.succeeded)
	}
	c.predecessor = next
}
