package miner

import (
	"sync"
	"time"
)

// Stats is what a miner has done so far.
type Stats struct {
	Began   time.Time // when the first range started; zero before that
	Hashing time.Duration
	Hashes  uint64 // in finished ranges, from Began to Began+Hashing

	Shares  Shares
	Invalid int // candidates that did not validate on the CPU

	// A takeover lasts from a clean job's arrival until a device hashes nothing older. Each device counts.
	Takeovers       int
	TakeoverTotal   time.Duration
	TakeoverLongest time.Duration
}

// MeanRate is the hashes a second since the first range, pauses included.
func (s Stats) MeanRate() float64 {
	if s.Hashing == 0 {
		return 0
	}
	return float64(s.Hashes) / s.Hashing.Seconds()
}

// Shares counts shares by their outcome.
type Shares [outcomes]int

// Judged is how many shares the pool has answered.
func (s Shares) Judged() int { return s[Accepted] + s[Rejected] + s[Late] }

// Stale is how many shares were good for a job or a difficulty that had just passed.
func (s Shares) Stale() int { return s[Late] + s[Withheld] }

// tally holds the Stats that are not kept by device.
type tally struct {
	mu    sync.Mutex
	stats Stats

	// inOrder is apart from mu so that a blocked log never holds up a device.
	inOrder sync.Mutex
}

func (t *tally) update(change func(*Stats)) Stats {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.stats)
	return t.stats
}

func (t *tally) read() Stats { return t.update(func(*Stats) {}) }

func (t *tally) invalid() { t.update(func(s *Stats) { s.Invalid++ }) }

func (t *tally) takeover(took time.Duration) {
	t.update(func(s *Stats) {
		s.Takeovers++
		s.TakeoverTotal += took
		s.TakeoverLongest = max(s.TakeoverLongest, took)
	})
}

// share counts an outcome. Calls of announce, which may be nil, see the counts in rising order.
func (t *tally) share(outcome Outcome, announce func(Shares)) {
	t.inOrder.Lock()
	defer t.inOrder.Unlock()
	stats := t.update(func(s *Stats) { s.Shares[outcome]++ })
	if announce != nil {
		announce(stats.Shares)
	}
}
