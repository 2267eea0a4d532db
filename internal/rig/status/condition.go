package status

import (
	"cmp"
	"slices"
	"strings"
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
	Paused     State = "paused"   // by the operator, or at one of their limits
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

// Assess derives the Condition from the rest of the snapshot, whose groups have theirs.
func (s Snapshot) Assess() Condition {
	if s.PausedByOperator() && s.all(DevicePaused) {
		return Condition{Paused, ByOperator}
	}
	if s.Groups != nil {
		return combine(s.Groups)
	}
	p := s.Pool()
	switch p.State {
	case PoolDown, PoolLoginRefused, PoolUnpaid:
		return Condition{NotEarning, s.poolFaults()}
	}
	switch {
	case len(s.Devices) == 0:
		return Condition{Starting, "the devices are not found yet"}
	case s.all(DeviceRestarting, DeviceDropped):
		return Condition{NotEarning, s.describe(DeviceRestarting, DeviceDropped)}
	case p.State == PoolPaused:
		return Condition{Paused, p.PauseReason}
	case p.State != PoolMining && s.poolFaults() != "":
		return Condition{NotEarning, s.poolFaults() + "; connecting to " + p.Name}
	case p.State != PoolMining:
		return Condition{Starting, "connecting to " + p.Name}
	}

	reason := s.describe(DeviceLoading, DeviceWaiting, DevicePaused, DeviceRestarting, DeviceDropped)
	switch {
	case s.any(DeviceHashing) && s.any(DeviceLoading, DeviceRestarting, DeviceDropped):
		return Condition{Degraded, reason}
	case s.any(DeviceHashing):
		return Condition{Earning, s.describe(DevicePaused)}
	case s.any(DeviceLoading):
		return Condition{Starting, reason}
	case s.all(DevicePaused):
		return Condition{Paused, reason}
	}
	return Condition{NotEarning, reason}
}

// combine is the condition of a rig with several groups. It is degraded if one earns and another should but does not.
func combine(groups []Group) (c Condition) {
	seen := map[State]bool{}
	for _, g := range groups {
		seen[g.Condition.State] = true
	}
	switch {
	case seen[Degraded], seen[Earning] && (seen[Starting] || seen[NotEarning]):
		c.State = Degraded
	case seen[Earning]:
		c.State = Earning
	case seen[NotEarning]:
		c.State = NotEarning
	case seen[Starting]:
		c.State = Starting
	default:
		c.State = Paused
	}
	var reasons []string
	for _, g := range groups {
		switch own := g.Condition; {
		case own.Reason == "":
		case own.State == c.State:
			reasons = append(reasons, "["+g.Title()+"] "+own.Reason)
		default:
			reasons = append(reasons, "["+g.Title()+"] "+own.String())
		}
	}
	c.Reason = strings.Join(reasons, "; ")
	return c
}

// PausedByOperator reports whether that holds for every device.
func (s Snapshot) PausedByOperator() bool {
	return len(s.Devices) > 0 && !slices.ContainsFunc(s.Devices, func(d Device) bool { return d.PauseReason != ByOperator })
}

// Loaded reports whether every device is past loading.
func (s Snapshot) Loaded() bool { return len(s.Devices) > 0 && !s.any(DeviceLoading) }

// Idle reports whether devices are waiting for nonces, and none has any.
func (s Snapshot) Idle() bool { return s.any(DeviceWaiting) && !s.any(DeviceHashing, DeviceLoading) }

// poolFaults has a clause for each pool that cannot be mined.
func (s Snapshot) poolFaults() string {
	var clauses []string
	for _, p := range s.Pools {
		fault := map[PoolState]string{PoolDown: "is down", PoolLoginRefused: "refuses the login", PoolUnpaid: "does not pay"}[p.State]
		if fault != "" {
			clauses = append(clauses, p.Name+" "+fault+inBrackets(p.LastError))
		}
	}
	return strings.Join(clauses, "; ")
}

// describe has a clause for each device in one of the states.
func (s Snapshot) describe(states ...DeviceState) string {
	var clauses []string
	for _, d := range s.Devices {
		if slices.Contains(states, d.State) {
			cause := map[DeviceState]string{DevicePaused: d.PauseReason, DeviceRestarting: d.LastFault, DeviceDropped: d.LastFault}[d.State]
			doing := cmp.Or(map[DeviceState]string{DeviceWaiting: "waiting for a job"}[d.State], string(d.State))
			clauses = append(clauses, d.Label+" is "+doing+inBrackets(cmp.Or(cause, d.Reason)))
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

func (s Snapshot) any(states ...DeviceState) bool {
	return slices.ContainsFunc(s.Devices, func(d Device) bool { return slices.Contains(states, d.State) })
}

func (s Snapshot) all(states ...DeviceState) bool {
	return !slices.ContainsFunc(s.Devices, func(d Device) bool { return !slices.Contains(states, d.State) })
}
