package pool

import (
	"math"
	"slices"
	"time"

	"adit/internal/pool/client"
	"adit/internal/report"
)

// handover is how long a removed pool is still mined while its successor has no job.
const handover = 5 * time.Second

// Adopt takes the plan of a manager that has never run, and is of no use afterwards. A pool that both have keeps its
// connection and its score. One that is gone is mined until another has a job, for a few seconds at most, and stays
// connected for the verdicts on its last shares. A choice made with Switch holds, unless the first pool changes.
func (m *Manager) Adopt(next *Manager) {
	m.update(func() {
		first, chosen := m.upstreams[m.firstEnabled()], m.upstreams[m.preferred]
		known := slices.Concat(m.upstreams, m.leaving)
		m.plan, m.network, m.upstreams = next.plan, next.network, nil
		for _, p := range next.upstreams {
			if i := slices.IndexFunc(known, p.sameConnection); i >= 0 {
				m.keep(known[i], p)
				known = slices.Delete(known, i, i+1)
			} else {
				p.source = m.newSource(p) // with this manager's origin of nonces
				m.enlist(p)
			}
		}
		for _, p := range known {
			if !p.removed() {
				p.removedAt, p.number = time.Now(), math.MaxInt
			}
		}
		m.leaving = known

		m.preferred = m.firstEnabled()
		if m.upstreams[m.preferred] == first && !chosen.removed() {
			m.preferred = chosen.index
		}
	})
}

func (p *upstream) removed() bool { return !p.removedAt.IsZero() }

// A connection is all that a pool's connection and score depend on.
type connection struct {
	url, user, password, algorithm string
	disabled                       bool
	scanTime                       time.Duration
	client                         client.Options
	proxy, certFile                string
	difficultyScale                float64
	fixedFactor                    bool
}

func (p *upstream) connection() connection {
	o := p.options
	o.Log, o.Timeout = report.Log{}, 0 // the default timeout changes with the number of pools
	return connection{
		p.URL, p.User, p.Password, p.Algorithm.Name, p.Disabled, p.ScanTime, o.Options, o.Proxy, o.CertFile, o.DifficultyScale, o.FixedFactor,
	}
}

func (p *upstream) sameConnection(other *upstream) bool { return p.connection() == other.connection() }

// keep enlists a running pool again, with the name and the limits that the new plan has for it.
func (m *Manager) keep(p, planned *upstream) {
	p.Name, p.record.Name = planned.Name, planned.record.Name
	p.TimeLimit, p.SharesLimit, p.MaxDifficulty, p.MaxRate = planned.TimeLimit, planned.SharesLimit, planned.MaxDifficulty, planned.MaxRate
	if p.options.Timeout != planned.options.Timeout || p.tls && p.options.CertFile != "" { // the file may have changed
		p.options, p.source = planned.options, m.newSource(p) // for its next connection
	}
	if p.removed() {
		p.removedAt, p.record.PauseReason = time.Time{}, ""
		p.paused.Store(false)
	}
	m.enlist(p)
}

// dismissLeaving stops the mining for removed pools, then hangs up on them, and then forgets them.
func (m *Manager) dismissLeaving() {
	for _, p := range m.leaving {
		if p == m.serving && (p.latest == nil || time.Since(p.removedAt) >= handover) {
			m.serving = nil
			p.paused.Store(true) // which voids its jobs
		}
		switch {
		case p == m.serving:
			p.lastWanted = time.Now()
		case p.disconnect != nil && (p.latest == nil || time.Since(p.lastWanted) >= linger):
			p.disconnect()
		}
	}
	m.leaving = slices.DeleteFunc(m.leaving, func(p *upstream) bool { return p.disconnect == nil })
}

// MinesOneOf reports whether the current pool has the URL, the user and the algorithm of one of these.
func (m *Manager) MinesOneOf(pools []Config) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.current()
	return slices.ContainsFunc(pools, func(c Config) bool { return c.URL == p.URL && c.User == p.User && c.Algorithm.Name == p.Algorithm.Name })
}
