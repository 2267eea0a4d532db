package status

import (
	"cmp"
	"slices"
	"strings"

	"adit/internal/pool"
	"adit/internal/rig/miner"
)

// A Condition says whether the rig earns, and if not fully, why.
type Condition struct {
	State  State  `json:"state"`
	Reason string `json:"reason,omitempty"`
}

// State is the kind of a condition.
type State string

// The states.
const (
	Earning    State = "earning"
	Degraded   State = "degraded" // earning, but not on every device
	Paused     State = "paused"   // at one of the operator's limits
	Starting   State = "starting"
	NotEarning State = "not earning"
)

// States lists them all.
var States = []State{Earning, Degraded, Paused, Starting, NotEarning}

// Healthy reports whether the rig does what it was told to.
func (c Condition) Healthy() bool { return c.State == Earning || c.State == Paused }

func (c Condition) String() string {
	if c.Reason == "" {
		return string(c.State)
	}
	return string(c.State) + ": " + c.Reason
}

// Assess derives the Condition from the rest of the snapshot.
func (s Snapshot) Assess() Condition {
	p := s.Pool()
	switch p.State {
	case pool.Down, pool.LoginRefused, pool.Unpaid:
		return Condition{NotEarning, s.poolFaults()}
	}
	if len(s.Devices) == 0 {
		return Condition{Starting, "the devices are not found yet"}
	}
	switch {
	case s.all(miner.Restarting, miner.Dropped):
		return Condition{NotEarning, s.describe(miner.Restarting, miner.Dropped)}
	case p.State == pool.Paused:
		return Condition{Paused, p.PauseReason}
	case p.State != pool.Mining && s.poolFaults() != "":
		return Condition{NotEarning, s.poolFaults() + "; connecting to " + p.Name}
	case p.State != pool.Mining:
		return Condition{Starting, "connecting to " + p.Name}
	}

	reason := s.describe(miner.Loading, miner.Waiting, miner.Paused, miner.Restarting, miner.Dropped)
	failed := s.any(miner.Restarting, miner.Dropped)
	switch {
	case s.any(miner.Hashing) && (failed || s.any(miner.Loading)):
		return Condition{Degraded, reason}
	case s.any(miner.Hashing):
		return Condition{Earning, s.describe(miner.Paused)}
	case s.any(miner.Loading):
		return Condition{Starting, reason}
	case s.all(miner.Paused):
		return Condition{Paused, reason}
	}
	return Condition{NotEarning, reason}
}

// Loaded reports whether every device is past loading.
func (s Snapshot) Loaded() bool { return len(s.Devices) > 0 && !s.any(miner.Loading) }

// Idle reports whether devices are waiting for nonces, and none has any.
func (s Snapshot) Idle() bool { return s.any(miner.Waiting) && !s.any(miner.Hashing, miner.Loading) }

// poolFaults has a clause for each pool that cannot be mined.
func (s Snapshot) poolFaults() string {
	var clauses []string
	for _, p := range s.Pools {
		fault := map[pool.State]string{pool.Down: "is down", pool.LoginRefused: "refuses the login", pool.Unpaid: "does not pay"}[p.State]
		if fault != "" {
			clauses = append(clauses, p.Name+" "+fault+inBrackets(p.LastError))
		}
	}
	return strings.Join(clauses, "; ")
}

// describe has a clause for each device in one of the states.
func (s Snapshot) describe(states ...miner.State) string {
	var clauses []string
	for _, d := range s.Devices {
		if slices.Contains(states, d.State) {
			cause := map[miner.State]string{miner.Paused: d.PauseReason, miner.Restarting: d.LastFault, miner.Dropped: d.LastFault}[d.State]
			doing := cmp.Or(map[miner.State]string{miner.Waiting: "waiting for a job"}[d.State], string(d.State))
			clauses = append(clauses, d.Label+" is "+doing+inBrackets(cause))
		}
	}
	return strings.Join(clauses, "; ")
}

func inBrackets(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

func (s Snapshot) any(states ...miner.State) bool {
	return slices.ContainsFunc(s.Devices, func(d Device) bool { return slices.Contains(states, d.State) })
}

func (s Snapshot) all(states ...miner.State) bool {
	return !slices.ContainsFunc(s.Devices, func(d Device) bool { return !slices.Contains(states, d.State) })
}
