// Package status is what the APIs, the status page and the dashboard show of a rig. It holds no password.
package status

import (
	"time"

	"adit/internal/work"
)

// A Source is a running rig. Its methods answer at once, even before the rig is ready or while a device hangs.
type Source interface {
	Snapshot() Snapshot
	// History returns a sample for each second of the last quarter of an hour, oldest first.
	History() []Sample
}

// A Snapshot is the rig at one time. Rates are in its Unit a second, and counts of hashes in that unit.
type Snapshot struct {
	Version       string    `json:"version"`
	Time          time.Time `json:"time"`
	Launched      time.Time `json:"launched"` // tells one run from the next
	UptimeSeconds float64   `json:"uptime_seconds"`
	Algorithm     string    `json:"algorithm"`
	Unit          string    `json:"unit"` // "H", or "Sol" for solutions
	Driver        string    `json:"driver,omitempty"`

	Condition Condition `json:"condition"`

	Rate        float64 `json:"rate"`         // recent
	MeanRate    float64 `json:"mean_rate"`    // since hashing of this algorithm began
	ImpliedRate float64 `json:"implied_rate"` // by the accepted shares, over the same time
	Shares      Shares  `json:"shares"`
	Solved      int     `json:"solved"`

	Devices     []Device `json:"devices"`
	Pools       []Pool   `json:"pools"` // never empty
	CurrentPool int      `json:"current_pool"`
}

// Shares counts each result of the devices once, by what became of it.
type Shares struct {
	Accepted   int `json:"accepted"`
	Rejected   int `json:"rejected"`   // refused as wrong
	Late       int `json:"late"`       // refused because the job had ended
	Withheld   int `json:"withheld"`   // not sent, because the job had ended
	Unanswered int `json:"unanswered"` // sent, with no verdict
	Trial      int `json:"trial"`      // refused, after being sent to learn the pool's difficulty factor
	Invalid    int `json:"invalid"`    // did not validate on the CPU
}

// ByOutcome gives the counter of each outcome. A near miss has none.
func (s *Shares) ByOutcome() map[work.Outcome]*int {
	return map[work.Outcome]*int{
		work.Accepted: &s.Accepted, work.Rejected: &s.Rejected, work.Late: &s.Late,
		work.Withheld: &s.Withheld, work.Unanswered: &s.Unanswered, work.Trial: &s.Trial,
	}
}

// Add counts a share by its outcome.
func (s *Shares) Add(outcome work.Outcome) {
	if n := s.ByOutcome()[outcome]; n != nil {
		*n++
	}
}

// Judged is how many shares the pool has answered.
func (s Shares) Judged() int { return s.Accepted + s.Refused() }

// Refused is how many shares the pool has turned down, for whatever reason.
func (s Shares) Refused() int { return s.Rejected + s.Late }

// Stale is how many shares came too late, whether they were sent or not.
func (s Shares) Stale() int { return s.Late + s.Withheld }

// Found is how many good shares there were.
func (s Shares) Found() int { return s.Judged() + s.Withheld + s.Unanswered }

// Pool is the current one.
func (s Snapshot) Pool() Pool { return s.Pools[s.CurrentPool] }
