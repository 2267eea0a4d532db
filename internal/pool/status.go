package pool

import (
	"errors"
	"math"
	"slices"

	"adit/internal/algo"
	"adit/internal/rig/status"
)

// Status is a snapshot of every pool. It holds no password, and its texts are printable.
type Status struct {
	Current   int             // the pool that is mined, or being connected to
	Algorithm *algo.Algorithm // of that pool
	Pools     []status.Pool   // one that Adopt has removed comes last, for as long as it is mined
}

// Status is the state of every pool now.
func (m *Manager) Status() Status {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := Status{Current: m.current().index, Algorithm: m.current().Algorithm}
	pools := m.upstreams
	if m.current().removed() {
		s.Current, pools = len(pools), append(slices.Clip(pools), m.current())
	}
	for _, p := range pools {
		r := p.record
		r.Number = p.number
		r.State, r.MiningSeconds, r.PausedSeconds = m.stateOf(p), p.mining.read().Seconds(), p.waited.read().Seconds()
		r.Difficulty, r.NetworkDifficulty = finite(r.Difficulty), finite(r.NetworkDifficulty)
		r.NetworkRate, r.BestShare = finite(r.NetworkRate), finite(r.BestShare)
		if p.solo && r.State == status.PoolMining {
			r.BlockSeconds = finite(p.latest.Target().ExpectedHashes() / m.hashing.Rate)
		}
		// A pool that is tried again counts as not paying until it has accepted a share.
		if p.unpaid > 0 && (r.State == status.PoolMining || r.State == status.PoolDown && errors.As(p.ending, new(unpaidError))) {
			r.State = status.PoolUnpaid
		}
		s.Pools = append(s.Pools, r)
	}
	return s
}

func (m *Manager) stateOf(p *upstream) status.PoolState {
	switch {
	case p.Disabled:
		return status.PoolDisabled
	case p.latest == nil && p.refusedLogins > 0:
		return status.PoolLoginRefused
	case p.latest == nil && p.failures > 0:
		return status.PoolDown
	case p.latest != nil && !p.solo && p.latest.Void(): // it has sent the miner elsewhere
		return status.PoolConnecting
	case p == m.serving && p.latest != nil && p.paused.Load():
		return status.PoolPaused
	case p == m.serving && p.latest != nil:
		return status.PoolMining
	case slices.Contains(m.wanted(), p):
		return status.PoolConnecting
	}
	return status.PoolStandby
}

// finite gives 0 for what JSON cannot write, such as the difficulty of a job whose target is zero.
func finite(x float64) float64 {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return 0
	}
	return x
}
