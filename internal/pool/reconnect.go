package pool

import (
	"context"
	"errors"
	"fmt"
	"time"

	"adit/internal/work"
)

const (
	// minInterval spaces the connections to a pool that sends a job and hangs up.
	minInterval = time.Second

	// A connection has proved itself once it has lasted for provenAfter, or has had a share accepted. The loss of one is
	// no failure, unless more than maxUnproven in a row were lost without that.
	provenAfter = 30 * time.Second
	maxUnproven = 2

	// After so many refused logins in a row the pauses grow, since some pools ban for them.
	patientLogins = 3

	// However slowly a pool fails, the next is tried once it has had no job for this long, plus the pauses of its retries.
	joblessPatience = 25 * time.Second

	// A pool that was failed over from is tried every probeInterval, for probeTimeout at most. So it is back in use
	// within 30 s of its recovery, however it had failed.
	probeInterval = 15 * time.Second
	probeTimeout  = 20 * time.Second
)

var errProbeTimedOut = fmt.Errorf("%w with no job within %g s", work.ErrTimedOut, probeTimeout.Seconds())

// health is how a pool's latest connections went.
type health struct {
	failures int   // in a row
	unproven int   // working connections in a row that ended soon
	ending   error // of the last one

	failedOver    bool // the log has said so
	joblessSince  time.Time
	refusedLogins int // in a row
	unpaid        int // connections that were ended as unpaid since a share was last accepted
	strikes       strikes
}

func (h *health) unusable() bool { return errors.Is(h.ending, ErrUnusable) }

// givenUp reports that a pool is down and has used up its retries. Where there are others, these are never endless.
func (m *Manager) givenUp(p *upstream) bool {
	retries := m.plan.Options.Retries
	switch {
	case p.latest != nil:
		return false
	case p.unusable():
		return true
	case m.after(p) == p:
		return retries >= 0 && max(p.failures, p.unpaid) > retries
	case retries < 0:
		retries = 1
	}
	patience := joblessPatience.Seconds() + float64(retries)*m.plan.Options.RetryPause.Seconds()
	return p.failures > retries || p.unpaid > 0 || p.disconnect != nil && time.Since(p.joblessSince).Seconds() >= patience
}

// keepConnected makes one connection after another until ctx ends.
func (m *Manager) keepConnected(ctx context.Context, p *upstream) {
	defer m.update(func() {
		p.disconnect()
		p.disconnect, p.latest, p.health = nil, nil, health{}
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
func (m *Manager) connect(loop context.Context, p *upstream) (pause time.Duration) {
	began, accepted := time.Now(), 0
	ctx, drop := context.WithCancelCause(loop)
	defer drop(nil)
	var source work.Source
	m.update(func() { source, accepted, p.drop, p.dialed = p.source, p.record.Shares.Accepted, drop, began })

	err := source.Mine(ctx, func(j work.SourceJob) { m.update(func() { p.recordJob(j) }) })
	if loop.Err() != nil {
		return 0
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	m.update(func() {
		if p.removed() {
			p.disconnect()
			return
		}
		lasted := time.Since(began)
		pause = m.recordEnd(p, err, lasted, lasted >= provenAfter || p.record.Shares.Accepted > accepted)
	})
	return pause
}

// watchProbe says when a pool is given up, and cuts a slow try of it short while another pool is mined.
func (m *Manager) watchProbe(p *upstream) {
	givenUp := m.givenUp(p)
	if givenUp && !p.failedOver && m.after(p) != p {
		m.logLater(m.plan.Options.Log.Warnf, "%s", p.failoverLine())
	}
	p.failedOver = givenUp
	if givenUp && p.drop != nil && time.Since(p.dialed) >= probeTimeout && m.serving != nil && m.serving.latest != nil {
		p.drop(errProbeTimedOut)
	}
}

func (p *upstream) failoverLine() string {
	if errors.Is(p.ending, work.ErrTimedOut) || p.failures == 0 {
		return "Stratum connect timeout, failover..." // ccminer's words
	}
	return fmt.Sprintf("Pool %d cannot be mined, failover...", p.number)
}

// recordEnd accounts for a connection that has ended, and returns the pause before the next.
func (m *Manager) recordEnd(p *upstream, err error, lasted time.Duration, proven bool) time.Duration {
	log, worked := m.plan.Options.Log, p.latest != nil
	_, unpaid := errors.AsType[unpaidError](err)
	switch {
	case unpaid:
		m.logLater(log.Errorf, "Leaving %s, which does not pay: %v", p.record.Name, err)
	case m.givenUp(p) && p.record.LastError == err.Error():
		m.logLater(log.Debugf, "Pool %d is still down: %v", p.number, err)
	default:
		m.logLater(log.Errorf, "%v", err)
	}
	p.latest, p.ending, p.record.LastError = nil, err, err.Error()
	if errors.Is(err, work.ErrLoginRefused) {
		p.refusedLogins++
	} else {
		p.refusedLogins = 0
	}
	if worked {
		p.record.Disconnects++
		p.unproven++
		p.joblessSince = time.Now()
		if proven {
			p.failures, p.unproven = 0, 0
		}
		if work.IsLost(err) && p.unproven <= maxUnproven {
			p.failures = 0
			return minInterval - lasted
		}
	}
	p.failures++
	if unpaid {
		p.unpaid++
		p.strikes, p.verdicts = strikes{}, nil
		p.factor.revert()
	}

	pause := m.plan.Options.RetryPause
	if m.givenUp(p) {
		pause = max(probeInterval-lasted, minInterval)
	}
	switch {
	case unpaid && m.after(p) != p:
		pause = backoff(unpaidPause, p.unpaid)
	case unpaid:
		pause = backoff(pause, p.unpaid)
	case p.refusedLogins > patientLogins:
		pause = backoff(pause, p.refusedLogins-patientLogins+1)
	}
	if !m.givenUp(p) {
		m.logLater(log.Infof, "...retry after %g seconds", pause.Seconds())
	}
	return pause
}

// recordJob makes a job the pool's latest.
func (p *upstream) recordJob(j work.SourceJob) {
	facts, r := j.Facts(0), &p.record
	p.latest, p.refusedLogins = j, 0
	r.Job, r.Height, r.Difficulty, r.Extranonce2Size = facts.ID, facts.Height, facts.Difficulty, len(facts.Extranonce2)
	r.NetworkDifficulty, r.NetworkRate = facts.NetworkDifficulty, facts.NetworkRate
}
