package pool

import (
	"fmt"
	"time"

	"adit/internal/report"
)

const (
	// A pool is left once it has been mined for unpaidAfter since its first unpaid share, with none accepted and with
	// strikeLimit strikes. A stale share is one strike, and one that is refused or overdue is refusalStrikes.
	unpaidAfter    = 30 * time.Second
	strikeLimit    = 9
	refusalStrikes = 3
	overdueAfter   = 10 * time.Second

	// So many refusals in a row end the wait at once, since pools ban for more.
	maxRefusalsInRow = 16

	// With another pool at hand, one is also left after uselessAfter in which its jobs have given the devices nothing to
	// hash, or have needed more than longestShare for a share.
	uselessAfter = 45 * time.Second
	longestShare = 7 * 24 * time.Hour

	// The pause before a pool that refuses logins or shares is tried again doubles each time, up to maxBackoff.
	maxBackoff = 5 * time.Minute
	// unpaidPause is the first such pause when a backup is mined, since each try takes the devices away from that.
	unpaidPause = time.Minute
)

// An unpaidError ends the connection to a pool that cannot pay for our work.
type unpaidError string

func (e unpaidError) Error() string { return string(e) }

// strikes are a pool's unpaid shares since it last accepted one.
type strikes struct {
	count         int
	refusalsInRow int
	since         time.Duration // on the pool's mining stopwatch
	cause         unpaidError
}

// strike counts an unpaid share that was found so long ago.
func (p *upstream) strike(count int, ago time.Duration, cause string) {
	s := &p.strikes
	if s.count == 0 {
		s.since = p.mining.read() - ago
	}
	s.count += count
	s.cause = unpaidError(cause)
}

// Hashing is what the devices make of the present pool's jobs.
type Hashing struct {
	Rate float64
	Idle bool // they are ready, and have no nonces to try
}

// Observe should be called about once a second.
func (m *Manager) Observe(h Hashing) { m.update(func() { m.hashing = h }) }

// leaveIfUnpaid hangs up on the pool that is mined if that earns nothing.
func (m *Manager) leaveIfUnpaid() {
	p := m.serving
	if p == nil || p.removed() || p.latest == nil || p.paused.Load() {
		m.uselessSince = time.Time{}
		return
	}
	useless := m.uselessness(p)
	if useless == "" || m.uselessSince.IsZero() {
		m.uselessSince = time.Now()
	}
	switch s := p.strikes; {
	case s.refusalsInRow >= maxRefusalsInRow, s.count >= strikeLimit && p.mining.read()-s.since >= min(unpaidAfter, m.plan.Options.Timeout):
		m.diagnose(p, 1)
		p.drop(s.cause)
	case time.Since(m.uselessSince) >= uselessAfter && m.after(p) != p:
		p.drop(useless)
	case s.count == 0 && useless == "" && time.Since(p.dialed) >= maxBackoff:
		p.unpaid = 0 // shares are too rare to tell, as on a node
	}
}

func (m *Manager) uselessness(p *upstream) unpaidError {
	if m.hashing.Idle {
		return "its jobs leave nothing to hash"
	}
	if p.solo || m.hashing.Rate == 0 {
		return ""
	}
	if days := p.latest.Target().ExpectedHashes() / m.hashing.Rate / 86400; days > longestShare.Hours()/24 {
		return unpaidError(fmt.Sprintf("at its difficulty, %s, a share would take %.3g days", report.Difficulty(p.record.Difficulty), days))
	}
	return ""
}

// backoff is the pause after so many refusals in a row, of the login or of our work.
func backoff(first time.Duration, refusals int) time.Duration {
	return max(first, min(max(first, minInterval)<<min(refusals-1, 10), maxBackoff))
}
