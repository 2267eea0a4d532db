package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"adit/internal/pool/client"
	"adit/internal/pool/secret"
	"adit/internal/pool/solo"
	"adit/internal/pool/stratum"
	"adit/internal/report"
	"adit/internal/rig/status"
	"adit/internal/work"
)

// network is a dial.Dialer, or in tests one without sockets.
type network interface {
	Plain(ctx context.Context, address string) (net.Conn, error)
	TLS(ctx context.Context, address string) (net.Conn, error)
	Transport() http.RoundTripper
}

// An upstream is one pool or node, and its state.
type upstream struct {
	Config
	location
	index   int     // in the manager's list
	number  int     // among all of the rig's pools
	options Options // that source was made with
	source  work.Source
	retry   chan struct{} // cuts the pause before the next try short
	paused  atomic.Bool

	disconnect context.CancelFunc      // stops keepConnected; nil unless that runs
	drop       context.CancelCauseFunc // ends only the present connection
	dialed     time.Time               // when that connection began
	lastWanted time.Time
	removedAt  time.Time      // zero unless Adopt has removed it
	latest     work.SourceJob // nil unless it is connected
	health
	lastOverLimit time.Time

	record         status.Pool
	mining, waited stopwatch
	verdicts       verdicts
	diagnosed      time.Time
	factor         *factor
	announced      float64 // the multiplier that the log has named
}

func (m *Manager) add(config Config) error {
	if len(m.upstreams) == MaxPools {
		return fmt.Errorf("there can be no more than %d pools", MaxPools)
	}
	l, err := parseURL(config.URL)
	if err != nil {
		return err
	}
	if config.Algorithm == nil {
		return errors.New("the pool has no algorithm")
	}
	p := &upstream{Config: config, location: l, retry: make(chan struct{}, 1)}
	p.factor, p.announced = newFactor(config.Algorithm, m.plan.Options), m.plan.Options.DifficultyScale
	p.record = status.Pool{Name: cmp.Or(report.Printable(config.Name), l.address), URL: l.url, Algorithm: config.Algorithm.Name}
	p.options, p.source = m.plan.Options, m.newSource(p)
	if node, ok := p.source.(*solo.Client); !ok {
		p.record.User = report.Printable(config.User)
	} else if err := node.Check(); err != nil && !config.Disabled {
		return err
	}
	m.enlist(p)
	return nil
}

// enlist puts a pool at the end of the list.
func (m *Manager) enlist(p *upstream) {
	p.index, p.number = len(m.upstreams), m.plan.number(len(m.upstreams))
	m.upstreams = append(m.upstreams, p)
}

func (m *Manager) newSource(p *upstream) work.Source {
	login := client.Config{User: p.User, Password: secret.Secret(p.Password), Algorithm: p.Algorithm, NonceOrigin: m.nonceOrigin, Options: m.plan.Options.Options}
	if p.solo {
		return &solo.Client{Config: login, URL: p.endpoint, Transport: m.network.Transport(), ScanTime: p.ScanTime}
	}
	dial := m.network.Plain
	if p.tls {
		dial = m.network.TLS
	}
	return &stratum.Client{Config: login, Address: p.address, Dial: dial, Dialect: m.plan.Dialects[p.Algorithm.Dialect](), Multiplier: p.factor}
}

// startLoop returns the context for keepConnected.
func (p *upstream) startLoop(ctx context.Context) context.Context {
	ctx, p.disconnect = context.WithCancel(ctx)
	p.joblessSince = time.Now()
	return ctx
}

// retryNow gives a pool that has failed a fresh start.
func (p *upstream) retryNow() {
	if p.failures > 0 && p.disconnect != nil {
		signal(p.retry)
	}
	p.health = health{joblessSince: time.Now()}
}

// A stopwatch adds up the time for which something holds.
type stopwatch struct {
	total time.Duration
	since time.Time // zero while it is stopped
}

func (s *stopwatch) set(running bool) {
	s.total, s.since = s.read(), time.Time{}
	if running {
		s.since = time.Now()
	}
}

func (s *stopwatch) read() time.Duration {
	if s.since.IsZero() {
		return s.total
	}
	return s.total + time.Since(s.since)
}
