package pool

import (
	"context"
	"errors"
	"fmt"
	"time"

	"adit/internal/miner"
	"adit/internal/source"
)

const (
	// minInterval spaces the connections to a pool that sends a job and hangs up.
	minInterval = time.Second

	// A connection has proved itself once it has lasted for provenAfter, or has had a share accepted. The loss of one is
	// no failure, unless more than maxUnproven in a row were lost without that.
	provenAfter = 30 * time.Second
	maxUnproven = 2

	// A pool that was failed over from is tried every probeInterval, for probeTimeout at most. So it is back in use
	// within 30 s of its recovery, however it had failed.
	probeInterval = 15 * time.Second
	probeTimeout  = 20 * time.Second
)

var errProbeTimedOut = fmt.Errorf("no job within %g s", probeTimeout.Seconds())

// health is how a pool's latest connections went.
type health struct {
	failures int   // in a row
	unproven int   // working connections in a row that ended soon
	unusable error // if that is how the last one ended
}

// givenUp reports that a pool is down and has used up its retries. Where there are others, these are never endless.
func (m *Manager) givenUp(p *member) bool {
	retries := m.options.Retries
	if retries < 0 && m.after(p) != p {
		retries = 1
	}
	return p.latest == nil && (p.unusable != nil || retries >= 0 && p.failures > retries)
}

// keepConnected is a pool's link: it makes one connection after another until ctx ends.
func (m *Manager) keepConnected(ctx context.Context, p *member) {
	defer m.update(func() {
		p.hangUp()
		p.hangUp, p.latest, p.health = nil, nil, health{}
	})
	for ctx.Err() == nil {
		pause := m.connect(ctx, p)
		select {
		case <-time.After(pause):
		case <-p.retry:
		case <-ctx.Done():
		}
	}
}

// connect makes one connection, and returns the pause before the next.
func (m *Manager) connect(link context.Context, p *member) (pause time.Duration) {
	began, accepted := time.Now(), 0
	m.update(func() { accepted = p.record.Shares[miner.Accepted] })

	ctx, abandon := context.WithCancelCause(link)
	defer abandon(nil)
	defer time.AfterFunc(probeTimeout, func() {
		m.update(func() {
			if m.givenUp(p) && m.serving != nil && m.serving.latest != nil {
				abandon(errProbeTimedOut)
			}
		})
	}).Stop()

	err := p.source.Mine(ctx, func(j source.Job) { m.update(func() { p.note(j) }) })
	if link.Err() != nil {
		return 0
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	m.update(func() {
		lasted := time.Since(began)
		pause = m.judge(p, err, lasted, lasted >= provenAfter || p.record.Shares[miner.Accepted] > accepted)
	})
	return pause
}

// judge accounts for a connection that has ended, and returns the pause before the next.
func (m *Manager) judge(p *member, err error, lasted time.Duration, proven bool) time.Duration {
	log, worked, probed := m.options.Log, p.latest != nil, m.givenUp(p)
	if probed && p.record.LastError == err.Error() {
		m.say(log.Debugf, "Pool %d is still down: %v", p.index, err)
	} else {
		m.say(log.Errorf, "%v", err)
	}
	p.latest, p.unusable, p.record.LastError = nil, nil, err.Error()

	if worked {
		p.record.Disconnects++
		if p.unproven++; proven {
			p.health = health{}
		}
		if source.IsLost(err) && p.unproven <= maxUnproven {
			p.failures = 0
			return minInterval - lasted
		}
	}
	p.failures++
	if errors.Is(err, ErrUnusable) {
		p.unusable = err
	}
	if m.givenUp(p) {
		if next := m.after(p); !probed && next != p {
			m.say(log.Warnf, "Stratum connect timeout, failover...") // ccminer's words, for any failure
		}
		return max(probeInterval-lasted, minInterval)
	}
	m.say(log.Infof, "...retry after %g seconds", m.options.RetryPause.Seconds())
	return m.options.RetryPause
}

// note takes a job from the pool.
func (p *member) note(j source.Job) {
	facts, r := j.Facts(0), &p.record
	p.latest = j
	r.JobID, r.Height, r.Difficulty, r.Extranonce2Size = facts.ID, facts.Height, facts.Difficulty, len(facts.Extranonce2)
	r.NetworkDifficulty, r.NetworkRate = facts.NetworkDifficulty, facts.NetworkRate
}
