package pool

import (
	"cmp"
	"fmt"
	"time"

	"adit/internal/report"
)

const (
	// reviewInterval is how often the pools are looked at when nothing happens.
	reviewInterval = time.Second

	// A pool that was over its limit is not moved to for overLimitMemory, or two such pools would swap without end.
	overLimitMemory = time.Minute
)

// A turn is the stretch of mining on one pool that its time and share limits apply to.
type turn struct {
	began  time.Time
	judged int // the pool's count when it began
	over   bool
}

func (m *Manager) beginTurn() {
	m.turn = turn{began: time.Now(), judged: m.serving.record.Shares.Judged()}
}

func (m *Manager) untilReview() time.Duration {
	if m.serving == nil || m.serving.removed() || m.serving.TimeLimit == 0 || m.turn.over {
		return reviewInterval
	}
	return min(reviewInterval, m.serving.TimeLimit-time.Since(m.turn.began))
}

func (m *Manager) enforceLimits() {
	p := m.serving
	if p == nil || p.removed() {
		return
	}
	switch {
	case m.turn.over:
	case p.TimeLimit > 0 && time.Since(m.turn.began) >= p.TimeLimit:
		m.endTurn(fmt.Sprintf("Time limit of %g s reached", p.TimeLimit.Seconds()))
	case p.SharesLimit > 0 && p.record.Shares.Judged()-m.turn.judged >= p.SharesLimit:
		m.endTurn(fmt.Sprintf("Limit of %s reached", report.Count(p.SharesLimit, "share")))
	}
	m.followNetwork(p)
}

func (m *Manager) endTurn(reason string) {
	m.logLater(m.plan.Options.Log.Infof, "%s", reason)
	if next := m.after(m.serving); next != m.serving {
		m.preferred = next.index
		m.beginTurn() // in case the others are down
	} else {
		m.turn.over = true
		m.later(m.finish)
	}
}

// followNetwork pauses and resumes by the network's difficulty and rate.
func (m *Manager) followNetwork(p *upstream) {
	o, wasPaused := m.plan.Options, p.paused.Load()
	above := func(value, limit, resume float64) bool {
		if wasPaused {
			limit = min(limit, cmp.Or(resume, limit))
		}
		return limit > 0 && value > limit
	}
	var reason string
	var mayMove bool
	switch r, next := p.record, m.after(p); {
	case above(r.NetworkDifficulty, p.MaxDifficulty, o.ResumeDifficulty):
		reason = "difficulty, " + report.Difficulty(r.NetworkDifficulty)
		mayMove = o.ResumeDifficulty == 0 && next.MaxDifficulty != p.MaxDifficulty
	case above(r.NetworkRate, p.MaxRate, o.ResumeRate):
		reason = "rate, " + report.Rate(r.NetworkRate, p.Algorithm.Unit())
		mayMove = o.ResumeRate == 0 && next.MaxRate != p.MaxRate
	default:
		if p.paused.Swap(false) {
			p.record.PauseReason = ""
			m.logLater(o.Log.Infof, "The network is within its limit again, so mining on %s goes on", p.record.Name)
		}
		return
	}

	p.record.PauseReason = "the network's " + reason + ", is too high"
	if !p.paused.Swap(true) {
		m.logLater(o.Log.Infof, "Mining on %s is paused: %s", p.record.Name, p.record.PauseReason)
	}
	m.offered, p.lastOverLimit = nil, time.Now()
	if next := m.after(p); mayMove && time.Since(next.lastOverLimit) >= overLimitMemory {
		m.preferred = next.index
	}
}
