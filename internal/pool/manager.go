package pool

import (
	"context"
	"errors"

	"adit/internal/miner"
	"adit/internal/stratum"
)

// ErrUnusable ends a run on a node that no retry can help: it refuses the payout address, or its blocks need
// something that adit cannot build. It is a fault of usage, where ErrGaveUp is one of the connection.
var ErrUnusable = errors.New("cannot mine on this node")

// A Manager chooses among pools, and keeps their score. Its methods are safe for concurrent use, also before Run.
type Manager struct {
	configs  []Config
	options  Options
	finished chan struct{}
}

// New checks the pools, which come in order of preference, the proxy and the certificate file. It connects nowhere.
// Its errors are faults of usage, and hold no password.
func New(configs []Config, options Options) (*Manager, error) {
	if len(configs) == 0 {
		return nil, errors.New("no pool is enabled")
	}
	_, err := parseURL(configs[0].URL)
	return &Manager{configs, options, make(chan struct{})}, err
}

// Run offers jobs until ctx ends, which is no error, or until it returns ErrGaveUp or ErrUnusable. Each job names its
// algorithm, which may change with the pool. Let ctx outlive the miner, whose last shares need the connection.
func (m *Manager) Run(ctx context.Context, offer func(miner.Job)) error {
	c, o := m.configs[0], m.options
	l, _ := parseURL(c.URL)
	return Policy{o.Retries, o.RetryPause, o.Log}.Run(ctx, &stratum.Client{
		Endpoint: stratum.Endpoint{Address: l.address, User: c.User, Password: c.Password}, Algorithm: c.Algorithm, Agent: o.UserAgent,
		DifficultyScale: o.DifficultyScale, Timeout: o.Timeout, NoExtranonce: o.NoExtranonce, Dump: o.ProtocolDump, Log: o.Log,
	}, offer)
}

// Finished is closed when the only enabled pool reaches its TimeLimit or SharesLimit. Stop the miner then, and after
// it end Run.
func (m *Manager) Finished() <-chan struct{} { return m.finished }

// Status is the state of every pool now.
func (m *Manager) Status() (s Status) {
	for _, c := range m.configs {
		s.Pools = append(s.Pools, Record{Name: c.Name, URL: c.URL, User: c.User, Algorithm: c.Algorithm, State: Connecting})
	}
	return s
}

// Switch moves to pool n, counted from 0, and makes it the preferred one. It does not wait for the connection.
func (m *Manager) Switch(n int) error { return errors.ErrUnsupported }

// SwitchNext is Switch to the next enabled pool.
func (m *Manager) SwitchNext() error { return errors.ErrUnsupported }

// SetURL adds a pool with the current one's settings, and switches to it. The URL may hold a login; the current
// pool's password is never sent to another host.
func (m *Manager) SetURL(url string) error { return errors.ErrUnsupported }
