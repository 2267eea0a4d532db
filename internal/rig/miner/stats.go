package miner

import (
	"sync"
	"time"

	"adit/internal/algo"
	"adit/internal/rig/status"
)

// Stats is what a miner has done so far.
type Stats struct {
	Began time.Time // when the first range started; zero before that

	// These are of one algorithm, with all its programs, and start again when a job names another.
	Algorithm    string
	Unit         string        // of its rates
	Since        time.Time     // when its first range started; zero before that
	Hashing      time.Duration // from then on, pauses and outages included
	Hashes       uint64        // in that time
	AcceptedWork float64       // the hashes that the accepted shares stand for
	ImpliedFrom  int           // the number of those
	firstSerial  uint64        // of its jobs

	Shares status.Shares
	Solved int // accepted shares that were blocks

	// A takeover lasts from a clean job's arrival until a device hashes nothing older. Each device counts.
	Takeovers       int
	TakeoverTotal   time.Duration
	TakeoverLongest time.Duration
}

// covers reports whether a range belongs to the means.
func (s Stats) covers(g jobRange) bool { return g.serial >= s.firstSerial }

// MeanRate is the hashes a second since the algorithm's first range, pauses and outages included.
func (s Stats) MeanRate() float64 { return s.perSecond(float64(s.Hashes)) }

// ImpliedRate is the rate that a pool would infer from the accepted shares, over the same time as MeanRate.
func (s Stats) ImpliedRate() float64 { return s.perSecond(s.AcceptedWork) }

func (s Stats) perSecond(hashes float64) float64 {
	if s.Hashing == 0 {
		return 0
	}
	return hashes / s.Hashing.Seconds()
}

// tally holds the Stats that are not kept by device.
type tally struct {
	mu     sync.Mutex
	stats  Stats
	serial uint64 // of the newest job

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

// offered numbers a job, and starts the means again if it is of another algorithm than the last.
func (t *tally) offered(a *algo.Algorithm) (serial uint64, changed bool) {
	t.update(func(s *Stats) {
		t.serial++
		serial, changed = t.serial, a.Name != s.Algorithm
		if changed {
			s.Algorithm, s.Unit, s.firstSerial = a.Name, a.Unit(), serial
			s.Since, s.Hashes, s.AcceptedWork, s.ImpliedFrom = time.Time{}, 0, 0, 0
		}
	})
	return serial, changed
}

func (t *tally) started(g jobRange, now time.Time) {
	t.update(func(s *Stats) {
		if s.Began.IsZero() {
			s.Began = now
		}
		if s.Since.IsZero() && s.covers(g) {
			s.Since = now
		}
	})
}

func (t *tally) finished(g jobRange, hashes uint32) {
	t.update(func(s *Stats) {
		if s.covers(g) {
			s.Hashes += uint64(hashes)
		}
	})
}

func (t *tally) takeover(took time.Duration) {
	t.update(func(s *Stats) {
		s.Takeovers++
		s.TakeoverTotal += took
		s.TakeoverLongest = max(s.TakeoverLongest, took)
	})
}
