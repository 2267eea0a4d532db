// Package pool keeps a miner supplied with work: it chooses among pools and nodes, connects again, fails over, returns,
// and keeps each one's score.
package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"adit/internal/algo"
	"adit/internal/pool/dial"
	"adit/internal/work"
)

// MaxPools is the most that a run can have.
const MaxPools = 64

var (
	// ErrGaveUp means that the retries of the only pool are used up. Among several, a manager goes round for ever.
	ErrGaveUp = errors.New("giving up on the pool: no retries are left")

	// ErrUnusable ends a run on a node that no retry can help: it refuses the payout address, or its blocks need
	// something that adit cannot build. It is a fault of usage, where ErrGaveUp is one of the connection.
	ErrUnusable = work.ErrUnusable
)

// A Manager chooses among pools, and keeps their score. Its methods are safe for concurrent use, also before Run.
type Manager struct {
	changed  chan struct{} // wakes Run
	finished chan struct{}
	finish   func()

	// Each group of devices needs its own. It lasts over all pools, so that the miner recognizes a repeated job.
	nonceOrigin uint32

	mu           sync.Mutex // also guards the upstreams
	plan         Plan
	network      network
	upstreams    []*upstream
	leaving      []*upstream // those that Adopt has removed, until their connections end
	preferred    int
	serving      *upstream // whose jobs the miner gets; nil until there is one
	offered      work.SourceJob
	turn         turn
	hashing      Hashing
	uselessSince time.Time // see uselessAfter
	deferred     []func()  // log lines and offers, which may block and so run without mu
}

// New checks the pools, which come in order of preference, the proxy and the certificate file. It connects nowhere.
// Its errors are faults of usage, and hold no password.
func New(plan Plan) (*Manager, error) {
	dialer, err := dial.New(plan.Options.Proxy, plan.Options.CertFile)
	if err != nil {
		return nil, err
	}
	return newManager(plan, dialer)
}

func newManager(plan Plan, network network) (*Manager, error) {
	m := &Manager{plan: plan, network: network, nonceOrigin: rand.Uint32(), changed: make(chan struct{}, 1), finished: make(chan struct{})}
	m.finish = sync.OnceFunc(func() { close(m.finished) })
	for i, config := range plan.Pools {
		if err := m.add(config); err != nil {
			if len(plan.Pools) > 1 || plan.Number != nil {
				err = fmt.Errorf("pool %d: %w", plan.number(i), err)
			}
			return nil, err
		}
	}
	m.preferred = m.firstEnabled()
	if m.preferred < 0 {
		return nil, errors.New("no pool is enabled")
	}
	return m, nil
}

func (m *Manager) firstEnabled() int {
	return slices.IndexFunc(m.upstreams, func(p *upstream) bool { return !p.Disabled })
}

// Run offers jobs until ctx ends, which is no error, or until it returns ErrGaveUp or ErrUnusable. Each job comes with its
// algorithm, which may change with the pool. Let ctx outlive the miner, whose last shares need the connection.
func (m *Manager) Run(ctx context.Context, offer func(*algo.Algorithm, work.Job)) error {
	var loops sync.WaitGroup
	defer loops.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	for ctx.Err() == nil {
		m.mu.Lock()
		err := m.fatalError()
		if err == nil {
			m.choose()
			m.dismissLeaving()
			m.enforceLimits()
			m.leaveIfUnpaid()
			m.forward(offer)
			for _, p := range m.adjustConnections() {
				loop := p.startLoop(ctx)
				m.later(func() { loops.Go(func() { m.keepConnected(loop, p) }) })
			}
		}
		deferred, wait := m.deferred, m.untilReview()
		m.deferred = nil
		m.mu.Unlock()

		for _, do := range deferred {
			do()
		}
		if err != nil {
			return err
		}
		select {
		case <-m.changed:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return nil
}

func (m *Manager) later(do func()) { m.deferred = append(m.deferred, do) }

// logLater logs a line once the lock is released.
func (m *Manager) logLater(logf func(string, ...any), format string, args ...any) {
	m.later(func() { logf(format, args...) })
}

// update changes the state under the lock, and has Run act on it.
func (m *Manager) update(change func()) {
	m.mu.Lock()
	change()
	m.mu.Unlock()
	signal(m.changed)
}

// signal leaves a token in a channel of size one, unless it has one.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Finished is closed when the only enabled pool reaches its TimeLimit or SharesLimit. Stop the miner then, and after
// it end Run.
func (m *Manager) Finished() <-chan struct{} { return m.finished }

// Switch moves to pool n, counted from 0, and makes it the preferred one. It does not wait for the connection, and the
// present pool is mined until that has a job.
func (m *Manager) Switch(n int) (err error) {
	m.update(func() { err = m.prefer(n) })
	return err
}

// SwitchNext is Switch to the next enabled pool.
func (m *Manager) SwitchNext() (err error) {
	m.update(func() {
		if next := m.after(m.currentListed()); next == m.currentListed() {
			err = errors.New("there is no other pool")
		} else {
			err = m.prefer(next.index)
		}
	})
	return err
}

func (m *Manager) prefer(n int) error {
	if n < 0 || n >= len(m.upstreams) || m.upstreams[n].Disabled {
		return fmt.Errorf("there is no enabled pool %d", m.plan.number(n))
	}
	m.preferred = n
	m.upstreams[n].retryNow()
	return nil
}

// SetURL adds a pool with the current one's settings, and switches to it. The URL may hold a login; the current
// pool's password is never sent to another host.
func (m *Manager) SetURL(url string) error {
	l, err := parseURL(url)
	if err != nil {
		return err
	}
	m.update(func() {
		current := m.currentListed()
		config := current.Config
		config.URL, config.Name = l.endpoint, ""
		if l.host != current.host || current.tls && !l.tls {
			config.Password = ""
		}
		config.User, config.Password = cmp.Or(l.user, config.User), cmp.Or(l.password, config.Password)

		n := slices.IndexFunc(m.upstreams, func(p *upstream) bool { return p.Config == config })
		if n < 0 {
			n, err = len(m.upstreams), m.add(config)
		}
		if err == nil {
			err = m.prefer(n)
		}
	})
	return err
}
