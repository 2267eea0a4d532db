package miner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"adit/internal/device"
	"adit/internal/report"
	"adit/internal/rig/status"
	"adit/internal/work"
)

type candidate struct {
	jobRange
	work.Candidate
	finder *feed
}

// check rehashes a candidate. If that is a share, it returns the function that submits it and counts the verdict.
func (m *Miner) check(ctx context.Context, c candidate) (submit func()) {
	share, err := device.Rehash(c.setup.Program, c.Range, c.Candidate)
	if errors.Is(err, device.ErrInvalid) {
		m.tally.update(func(s *Stats) { s.Shares.Invalid++ })
		c.finder.update(func(s *status.Device) { s.Shares.Invalid++ })
		c.finder.wrongInRow.Add(1)
		c.finder.audit.record(false)
		c.finder.log.Warnf("%s: %v!", c.finder.info.Label(), err)
		return nil
	}
	if err != nil { // no fault of the device's
		m.drop([]candidate{c})
		c.finder.log.Errorf("share %08x cannot be checked: %v", c.Nonce, err)
		return nil
	}
	c.finder.wrongInRow.Store(0)
	c.finder.audit.record(true)
	if !c.job.Target().MetBy(share.Hash) {
		return nil
	}
	share.Roll = c.roll
	return func() { m.count(c, share.Hash, c.job.Submit(ctx, share)) }
}

// drop counts candidates that will never be checked. It leaves out an audited range's, of which few are shares.
func (m *Miner) drop(candidates []candidate) {
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return c.forAudit })
	for _, c := range candidates {
		c.finder.update(func(s *status.Device) { s.Shares.Withheld++ })
	}
	m.tally.update(func(s *Stats) { s.Shares.Withheld += len(candidates) })
}

// count adds a verdict to the counters and logs it. The log's counts are in rising order.
func (m *Miner) count(c candidate, hash [32]byte, verdict work.Verdict) {
	if verdict.Outcome == work.NearMiss {
		return
	}
	hashes := c.job.Target().ExpectedHashes() // which this very verdict may have changed
	c.finder.update(func(s *status.Device) { s.Shares.Add(verdict.Outcome) })
	m.tally.inOrder.Lock()
	defer m.tally.inOrder.Unlock()
	stats := m.tally.update(func(s *Stats) {
		s.Shares.Add(verdict.Outcome)
		if verdict.Solved {
			s.Solved++
		}
		if verdict.Outcome == work.Accepted && s.covers(c.jobRange) {
			s.AcceptedWork += hashes
			s.ImpliedFrom++
		}
	})
	m.announce(c, hash, verdict, stats)
}

func (m *Miner) announce(c candidate, hash [32]byte, verdict work.Verdict, s Stats) {
	difficulty := work.Difficulty(hash, c.algorithm.DifficultyFactor)
	log := c.finder.log.With(slog.String("share", verdict.Outcome.String()), slog.Float64("difficulty", difficulty))
	line := func(ending string) {
		detail := "diff " + report.Difficulty(difficulty)
		if m.HideDifficulty {
			detail = fmt.Sprintf("%.2f%%", 100*float64(s.Shares.Accepted)/float64(s.Shares.Judged()))
		}
		log.Infof("accepted: %d/%d (%s), %s %s", s.Shares.Accepted, s.Shares.Judged(), detail, report.Rate(m.Rate(), c.algorithm.Unit()), ending)
	}
	switch verdict.Outcome {
	case work.Accepted:
		if verdict.Solved {
			line(fmt.Sprintf("(yay!!!) solved: %d", s.Solved))
		} else {
			line("(yes!)")
		}
	case work.Rejected, work.Late:
		line("(booooo)")
		c.finder.log.Warnf("reject reason: %s", verdict.Reason)
	case work.Withheld:
		log.Debugf("share %08x withheld: %s", c.Nonce, verdict.Reason)
	case work.Trial:
		log.Debugf("trial share %08x refused: %s", c.Nonce, verdict.Reason)
	case work.Unanswered:
		log.Warnf("share %08x has no verdict: %s", c.Nonce, verdict.Reason)
	}
}
