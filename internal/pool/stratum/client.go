// Package stratum is the connection to a pool: lines, calls and replies, deadlines, redirects, live jobs and verdicts.
// What the messages say is left to a Dialect.
package stratum

import (
	"context"
	"errors"
	"fmt"
	"time"

	"adit/internal/pool/client"
	"adit/internal/pool/dial"
	"adit/internal/work"
)

// Every error of Client.Mine is one of these, with the cause. Scripts look for their wording, which is ccminer's.
//
//nolint:staticcheck // they begin log lines, with a proper name
var (
	ErrFailed       = errors.New("Stratum connection failed")
	ErrUnauthorized = fmt.Errorf("Stratum %w", work.ErrLoginRefused)
	ErrInterrupted  = work.Lost("Stratum connection interrupted")
)

const (
	// loginTimeout bounds connecting, and then the handshake, when the client's timeout is longer.
	loginTimeout = 30 * time.Second

	// A pool may redirect maxRedirects times in a row. A connection that lasts for stableAfter resets the count.
	maxRedirects = 3
	stableAfter  = 10 * time.Second
)

// A Client mines on one pool. It is a work.Source.
type Client struct {
	client.Config
	Address    string    // host:port
	Dial       dial.Func // also serves redirects, so that they keep TLS and the proxy
	Dialect    Dialect
	Multiplier Multiplier

	predecessor *Session // the last working connection, whose unsent shares wait for the next
}

// Mine implements work.Source. It follows redirects, but each call starts at the configured address.
func (c *Client) Mine(ctx context.Context, offer func(work.SourceJob)) error {
	address, retried, redirects := c.Address, false, 0
	for {
		s, err := c.connect(ctx, address, retried, offer)
		if err == nil {
			err = s.run(ctx)
		}
		to, redirected := errors.AsType[*redirect](err)
		switch {
		case ctx.Err() != nil:
		case s != nil && s.renewing.Load():
			c.Log.Infof("Every nonce that the pool's prefix leaves has been tried; connecting again for another")
			continue
		case redirected:
			if time.Since(s.opened) >= stableAfter {
				redirects = 0
			}
			redirects++
			if redirects > maxRedirects {
				err = fmt.Errorf("%w: the pool has redirected %d times in a row", ErrFailed, redirects)
				break
			}
			c.Log.Infof("Server requested reconnection to %s", c.Password.Quote(to.address))
			select {
			case <-time.After(to.wait):
				address = to.address
				continue
			case <-ctx.Done():
			}
		case s != nil && !retried:
			if why := c.Dialect.Retry(err); why != nil {
				c.Log.Warnf("%v", why)
				retried = true
				continue
			}
		}
		if ctx.Err() != nil || c.predecessor != s {
			c.handOver(nil)
		}
		return err
	}
}

func (c *Client) connect(ctx context.Context, address string, retried bool, offer func(work.SourceJob)) (*Session, error) {
	limit := min(c.Timeout, loginTimeout)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	conn, err := c.Dial(ctx, address)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%w: %w: no connection within %g s", ErrFailed, work.ErrTimedOut, limit.Seconds())
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s", ErrFailed, c.Password.Quote(err.Error()))
	}
	return newSession(c, address, conn, retried, offer), nil
}

// handOver passes the last working connection's jobs on to the next, which is nil if there will be none in time.
func (c *Client) handOver(next *Session) {
	if last := c.predecessor; last != nil {
		if next != nil {
			next.adopt(last.live)
		}
		close(last.handedOver)
	}
	c.predecessor = next
}
