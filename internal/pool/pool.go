// Package pool keeps a miner supplied with work: it decides when to connect again and when to give up.
package pool

import (
	"context"
	"errors"
	"time"

	"adit/internal/miner"
	"adit/internal/report"
	"adit/internal/stratum"
)

// minInterval spaces the connections to a pool that sends a job and hangs up.
const minInterval = time.Second

// ErrGaveUp means that the retries are used up.
var ErrGaveUp = errors.New("giving up on the pool: no retries are left")

// A Source offers jobs over one connection at a time, as stratum.Client does.
type Source interface {
	Mine(ctx context.Context, offer func(miner.Job)) (established bool, err error)
	String() string
}

// Policy says what to do about failed connections.
type Policy struct {
	Retries int // after a failure, in a row; negative is for ever
	Pause   time.Duration
	Log     report.Log
}

// Run offers the source's jobs until ctx ends, which is no error, or the retries are used up. A working connection
// that is lost is not a failure, and is made again without the pause.
func (p Policy) Run(ctx context.Context, source Source, offer func(miner.Job)) error {
	p.Log.Infof("Starting on %s", source)
	for failures := 0; ; {
		began := time.Now()
		established, err := source.Mine(ctx, offer)
		if ctx.Err() != nil {
			return nil
		}
		p.Log.Errorf("%v", err)

		if established {
			failures = 0
		}
		pause := minInterval - time.Since(began)
		if !established || !errors.Is(err, stratum.ErrInterrupted) {
			if failures++; p.Retries >= 0 && failures > p.Retries {
				return ErrGaveUp
			}
			pause = p.Pause
			p.Log.Infof("...retry after %g seconds", pause.Seconds())
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil
		}
	}
}
