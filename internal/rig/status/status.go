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

// Controls steer a running rig. A device is named by its ID, and the empty one stands for all.
type Controls interface {
	Pause(device string) error
	Resume(device string) error
	// Switch makes Snapshot.Pools[n] the preferred one of its group.
	Switch(n int) error
	// Reload reads the config again, which may take seconds. After an error nothing has changed.
	Reload() error
}

// A Snapshot is the rig at one time.
type Snapshot struct {
	Version       string    `json:"version"`
	Time          time.Time `json:"time"`
	Launched      time.Time `json:"launched"` // tells one run from the next
	UptimeSeconds float64   `json:"uptime_seconds"`
	Driver        string    `json:"driver,omitempty"`

	Condition Condition `json:"condition"`
	Totals              // of the first group's algorithm
	Energy              // of the whole run

	Devices []Device `json:"devices"`
	Pools   []Pool   `json:"pools"`            // never empty
	Groups  []Group  `json:"groups,omitempty"` // nil unless there are several; see AllGroups
}

// Totals are of some devices that mine one algorithm. Rates are in its Unit a second, and counts of hashes in that unit.
type Totals struct {
	Algorithm   string  `json:"algorithm"`
	Unit        string  `json:"unit"`         // "H", or "Sol" for solutions
	Rate        float64 `json:"rate"`         // recent
	MeanRate    float64 `json:"mean_rate"`    // since hashing of this algorithm began
	ImpliedRate float64 `json:"implied_rate"` // by the accepted shares, over the same time
	ImpliedFrom int     `json:"implied_from"` // so many of them
	Shares      Shares  `json:"shares"`
	Solved      int     `json:"solved"`
	CurrentPool int     `json:"current_pool"` // in the snapshot's Pools
}

// Energy is what the devices that tell their power have used.
type Energy struct {
	KWh  float64 `json:"kwh,omitempty"`
	Cost float64 `json:"power_cost,omitempty"` // at --power-price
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

func (s *Shares) addAll(other Shares) {
	for outcome, n := range other.ByOutcome() {
		*s.ByOutcome()[outcome] += *n
	}
	s.Invalid += other.Invalid
}

// Judged is how many shares the pool has answered.
func (s Shares) Judged() int { return s.Accepted + s.Refused() }

// Refused is how many shares the pool has turned down, for whatever reason.
func (s Shares) Refused() int { return s.Rejected + s.Late }

// Stale is how many shares came too late, whether they were sent or not.
func (s Shares) Stale() int { return s.Late + s.Withheld }

// Found is how many good shares there were.
func (s Shares) Found() int { return s.Judged() + s.Withheld + s.Unanswered }

// Pool is the current one of the first group.
func (s Snapshot) Pool() Pool { return s.Pools[s.CurrentPool] }
