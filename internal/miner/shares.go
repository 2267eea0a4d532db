package miner

import (
	"context"

	"golang.org/x/sync/errgroup"

	"adit/internal/algo"
	"adit/internal/device"
	"adit/internal/report"
)

const (
	// maxBacklog candidates may wait for their check, and maxInFlight shares for their verdict. Past that the
	// devices wait: nothing is dropped.
	maxBacklog  = 2048
	maxInFlight = 256

	// floodBacklog is the backlog from which candidates of a void job are not worth the time of a check.
	floodBacklog = 32
)

type candidate struct {
	grant
	nonce  uint32
	finder device.Device
}

// checkBacklog rehashes candidates and submits the shares among them. It returns when the backlog is closed and every
// share has its verdict.
func (m *Miner) checkBacklog(ctx context.Context) {
	var inFlight errgroup.Group
	inFlight.SetLimit(maxInFlight)
	for c := range m.backlog {
		if ctx.Err() != nil || len(m.backlog) >= floodBacklog && c.job.Void() {
			m.tally.share(Withheld, nil)
			continue
		}
		hash, err := device.Rehash(m.Algorithm, c.Range, c.nonce)
		if err != nil {
			m.tally.invalid()
			m.Log.Warnf("%s: %v!", c.finder.Info().Label(), err)
		} else if c.job.Target().MetBy(hash) {
			inFlight.Go(func() error {
				m.submit(ctx, c.job, Share{c.roll, c.nonce, hash})
				return nil
			})
		}
	}
	_ = inFlight.Wait() // none of them fails
}

func (m *Miner) submit(ctx context.Context, job Job, share Share) {
	verdict := job.Submit(ctx, share)
	difficulty := report.Difficulty(algo.Difficulty(share.Hash, m.Algorithm.DifficultyFactor))
	m.tally.share(verdict.Outcome, func(shares Shares) {
		line := func(word string) {
			m.Log.Infof("accepted: %d/%d (diff %s), %s (%s)", shares[Accepted], shares.Judged(), difficulty, report.Rate(m.rate()), word)
		}
		switch verdict.Outcome {
		case Accepted:
			line("yes!")
		case Rejected, Late:
			line("booooo")
			m.Log.Warnf("reject reason: %s", verdict.Reason)
		case Withheld:
			m.Log.Debugf("share %08x withheld: %s", share.Nonce, verdict.Reason)
		case Unanswered:
			m.Log.Warnf("share %08x has no verdict: %s", share.Nonce, verdict.Reason)
		}
	})
}
