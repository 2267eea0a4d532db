package pool

import (
	"fmt"
	"slices"
	"time"

	"adit/internal/algo"
	"adit/internal/report"
	"adit/internal/rig/status"
	"adit/internal/work"
)

// linger is how long a pool stays connected after mining has moved on, for the verdicts on its last shares.
const linger = 5 * time.Second

// after is the next enabled pool, which is p if there is no other.
func (m *Manager) after(p *upstream) *upstream {
	for i := p.index + 1; ; i++ {
		if next := m.upstreams[i%len(m.upstreams)]; !next.Disabled {
			return next
		}
	}
}

// wanted lists the pools that should be connected, in order of preference: those that were given up and are probed,
// and then the first that was not.
func (m *Manager) wanted() []*upstream {
	list := []*upstream{m.upstreams[m.preferred]}
	for last := list[0]; m.givenUp(last) && m.after(last) != list[0]; {
		last = m.after(last)
		list = append(list, last)
	}
	return list
}

// current is the pool that is mined, or else the one that is expected to be.
func (m *Manager) current() *upstream {
	if m.serving != nil && m.serving.latest != nil {
		return m.serving
	}
	return m.expected()
}

// currentListed is current, but never a pool that Adopt has removed.
func (m *Manager) currentListed() *upstream {
	if p := m.current(); !p.removed() {
		return p
	}
	return m.expected()
}

func (m *Manager) expected() *upstream {
	wanted := m.wanted()
	if last := wanted[len(wanted)-1]; !m.givenUp(last) {
		return last
	}
	return wanted[0]
}

// fatalError returns the error that ends the run, if it has come to that.
func (m *Manager) fatalError() error {
	wanted := m.wanted()
	switch first := wanted[0]; {
	case !slices.ContainsFunc(wanted, func(p *upstream) bool { return !p.unusable() || p.latest != nil }):
		return first.ending
	case m.after(first) == first && m.givenUp(first):
		return ErrGaveUp
	}
	return nil
}

// choose moves to the best pool, but only once that has a job, so that the devices never wait for a connection.
func (m *Manager) choose() {
	wanted := m.wanted()
	best := wanted[len(wanted)-1]
	if m.serving != nil && m.serving.latest == nil && best.latest == nil {
		// A pool that is still connected for its last verdicts is better than none.
		if i := slices.IndexFunc(m.upstreams, func(p *upstream) bool { return p.latest != nil }); i >= 0 {
			best = m.upstreams[i]
		}
	}
	if best.latest == nil || best == m.serving {
		return
	}
	if m.serving != nil || best.index != m.preferred {
		kind := "stratum"
		if best.solo {
			kind = "solo"
		}
		m.logLater(m.plan.Options.Log.Infof, "Switch to %s pool %d: %s", kind, best.number, best.record.Name)
	}
	m.serving, m.offered, m.uselessSince = best, nil, time.Time{}
	m.beginTurn()
}

// forward gives the miner the latest job, if it lacks it. Of a flood of jobs it gets only as many as it can take.
func (m *Manager) forward(offer func(*algo.Algorithm, work.Job)) {
	for _, p := range slices.Concat(m.upstreams, m.leaving) {
		state := m.stateOf(p)
		p.mining.set(state == status.PoolMining)
		p.waited.set(state == status.PoolPaused)
	}
	p := m.serving
	if p == nil || p.latest == nil || p.latest == m.offered || p.paused.Load() {
		return
	}
	if r := p.record; r.Height > 0 && (m.offered == nil || m.offered.Facts(0).Height != r.Height) {
		line := fmt.Sprintf("%s block %d", p.Algorithm.Name, r.Height)
		if r.NetworkDifficulty > 0 {
			line += ", diff " + report.Difficulty(r.NetworkDifficulty)
		}
		m.logLater(m.plan.Options.Log.Routinef, "%s", line)
	}
	j := &scoredJob{SourceJob: p.latest, manager: m, pool: p, arrived: p.latest.Arrived(), patience: min(overdueAfter, m.plan.Options.Timeout)}
	if m.offered == nil { // the job may have been held back
		j.arrived = time.Now()
	}
	m.offered = p.latest
	m.later(func() { offer(p.Algorithm, j) })
}

// adjustConnections disconnects the pools that are no longer needed, and returns those that must be connected.
func (m *Manager) adjustConnections() (toConnect []*upstream) {
	wanted := m.wanted()
	for _, p := range m.upstreams {
		switch needed := slices.Contains(wanted, p) || p == m.serving && p.latest != nil; {
		case needed:
			p.lastWanted = time.Now()
			if p.disconnect == nil {
				m.logLater(m.plan.Options.Log.Infof, "Starting on %s", p.url)
				toConnect = append(toConnect, p)
			}
			m.watchProbe(p)
		case p.disconnect != nil && time.Since(p.lastWanted) >= linger:
			p.disconnect()
		}
	}
	return toConnect
}
