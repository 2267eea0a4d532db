package pool

import (
	"errors"
	"slices"
	"time"

	"adit/internal/algo"
	"adit/internal/rig/miner"
)

// Status is a snapshot of every pool. It holds no password, and its texts are printable.
type Status struct {
	Current int // the pool that is mined, or being connected to
	Pools   []Record
}

// A Record is what is known of one pool. Counts last for the whole run; the job's fields are zero until there is one.
type Record struct {
	Name      string // as configured, or host:port
	URL       string
	User      string // empty for a node, whose login is no public name
	Algorithm *algo.Algorithm
	Solo      bool // a node, not a Stratum pool

	State       State
	PauseReason string
	LastError   string        // why the last connection ended
	Disconnects int           // of working connections
	Latency     time.Duration // of the latest verdict
	Uptime      time.Duration // spent mining
	Waited      time.Duration // spent paused by MaxDifficulty or MaxRate

	JobID             string
	Height            uint32
	Difficulty        float64 // that a share of the job must reach
	NetworkDifficulty float64
	NetworkRate       float64 // hashes a second; only nodes tell it
	Extranonce2Size   int
	Extranonce2       string // of the latest share, in hex

	Shares       miner.Shares
	Solved       int       // accepted shares that were blocks
	AcceptedWork float64   // the hashes that the accepted shares stand for; over Uptime it is their implied rate
	BestShare    float64   // the highest difficulty of an accepted share
	LastShare    time.Time // when one was last accepted
}

// State says what is happening with a pool.
type State string

// The states.
const (
	Standby      State = "standby" // another pool is in use
	Disabled     State = "disabled"
	Connecting   State = "connecting"
	Mining       State = "mining"
	Paused       State = "paused" // by MaxDifficulty or MaxRate
	Down         State = "down"   // its last connection failed
	LoginRefused State = "login refused"
	Unpaid       State = "not paying" // it sent jobs, but refused or ignored the shares
)

// Status is the state of every pool now.
func (m *Manager) Status() Status {
	m.mu.Lock()
	defer m.mu.Unlock()
	status := Status{Current: m.current().index}
	for _, p := range m.members {
		r := p.record
		r.State, r.Uptime, r.Waited = m.stateOf(p), p.mining.read(), p.waited.read()
		// A pool that is tried again counts as not paying until it has accepted a share.
		if p.unpaid > 0 && (r.State == Mining || r.State == Down && errors.As(p.ending, new(unpaidError))) {
			r.State = Unpaid
		}
		status.Pools = append(status.Pools, r)
	}
	return status
}

func (m *Manager) stateOf(p *member) State {
	switch {
	case p.Disabled:
		return Disabled
	case p.latest == nil && p.refusedLogins > 0:
		return LoginRefused
	case p.latest == nil && p.failures > 0:
		return Down
	case p.latest != nil && !p.solo && p.latest.Void(): // it has sent the miner elsewhere
		return Connecting
	case p == m.serving && p.latest != nil && p.paused.Load():
		return Paused
	case p == m.serving && p.latest != nil:
		return Mining
	case slices.Contains(m.wanted(), p):
		return Connecting
	}
	return Standby
}
