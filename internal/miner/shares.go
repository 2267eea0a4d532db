package miner

import (
	"context"
	"fmt"
	"log/slog"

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
	nonce    uint32
	solution []byte
	finder   *session
}

// checkBacklog rehashes candidates and submits the shares among them. It returns when the backlog is closed and every
// share has its verdict.
func (m *Miner) checkBacklog(ctx context.Context) {
	var inFlight errgroup.Group
	inFlight.SetLimit(maxInFlight)
	for c := range m.backlog {
		if ctx.Err() != nil || len(m.backlog) >= floodBacklog && c.job.Void() {
			m.count(c, Verdict{Outcome: Withheld}, nil)
			continue
		}
		hash, err := device.Rehash(c.job.Algorithm(), c.Range, c.nonce, c.solution...)
		if err != nil {
			m.tally.update(func(s *Stats) { s.Invalid++ })
			c.finder.update(func(s *DeviceStats) { s.Invalid++ })
			c.finder.wrongInRow.Add(1)
			c.finder.log.Warnf("%s: %v!", c.finder.info.Label(), err)
			continue
		}
		c.finder.wrongInRow.Store(0)
		if c.job.Target().MetBy(hash) {
			inFlight.Go(func() error {
				verdict := c.job.Submit(ctx, Share{c.roll, c.nonce, hash, c.solution})
				m.count(c, verdict, func(s Stats) { m.announce(c, hash, verdict, s) })
				return nil
			})
		}
	}
	_ = inFlight.Wait() // none of them fails
}

// count adds a verdict to the score. Calls of announce, which may be nil, see the counts in rising order.
func (m *Miner) count(c candidate, verdict Verdict, announce func(Stats)) {
	c.finder.update(func(s *DeviceStats) { s.Shares[verdict.Outcome]++ })
	m.tally.inOrder.Lock()
	defer m.tally.inOrder.Unlock()
	stats := m.tally.update(func(s *Stats) {
		s.Shares[verdict.Outcome]++
		if verdict.Solved {
			s.Solved++
		}
		if verdict.Outcome == Accepted {
			s.AcceptedWork += ExpectedHashes(c.job.Target())
		}
	})
	if announce != nil {
		announce(stats)
	}
}

// ExpectedHashes is how many hashes it takes on average to meet a target.
func ExpectedHashes(t algo.Target) float64 {
	const perDifficulty = 1 << 48 / 65535.0
	return algo.Difficulty(t, 1) * perDifficulty
}

func (m *Miner) announce(c candidate, hash [32]byte, verdict Verdict, s Stats) {
	difficulty := algo.Difficulty(hash, c.job.Algorithm().DifficultyFactor)
	log := c.finder.log.With(slog.String("share", outcomeNames[verdict.Outcome]), slog.Float64("difficulty", difficulty))
	line := func(ending string) {
		detail := "diff " + report.Difficulty(difficulty)
		if m.HideDifficulty {
			detail = fmt.Sprintf("%.2f%%", 100*float64(s.Shares[Accepted])/float64(s.Shares.Judged()))
		}
		log.Infof("accepted: %d/%d (%s), %s %s", s.Shares[Accepted], s.Shares.Judged(), detail, report.Rate(m.Rate(), c.form.Unit()), ending)
	}
	switch verdict.Outcome {
	case Accepted:
		if verdict.Solved {
			line(fmt.Sprintf("(yay!!!) solved: %d", s.Solved))
		} else {
			line("(yes!)")
		}
	case Rejected, Late:
		line("(booooo)")
		c.finder.log.Warnf("reject reason: %s", verdict.Reason)
	case Withheld:
		log.Debugf("share %08x withheld: %s", c.nonce, verdict.Reason)
	case Unanswered:
		log.Warnf("share %08x has no verdict: %s", c.nonce, verdict.Reason)
	}
}
