// Package miner turns jobs into checked shares: it shares nonce ranges out over the devices, rehashes what they find,
// submits it to the job's source and keeps the score. It knows no protocol.
package miner

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"adit/internal/algo"
	"adit/internal/device"
	"adit/internal/report"
)

const (
	rateLogInterval = 3 * time.Second

	// verdictGrace is how long the last shares may delay the end.
	verdictGrace = 3 * time.Second
)

// ErrNoDevice ends a run in which every device has failed. The log has the reasons.
var ErrNoDevice = errors.New("no device is left to mine on")

// Config says what to mine and on what.
type Config struct {
	Algorithm *algo.Algorithm
	Devices   []Assignment
	TimeLimit time.Duration // from the first range; 0 is none
	Log       report.Log
}

// An Assignment is a device with its settings.
type Assignment struct {
	Device     device.Device
	FixedCount uint32 // nonces in a range; 0 follows the device's speed
}

// A Miner runs once. Its methods are safe for concurrent use.
type Miner struct {
	Config
	allocator *allocator
	workers   []*worker
	backlog   chan candidate
	tally     tally

	hashing      chan struct{} // closed by beganHashing
	beganHashing func()
}

// New returns a miner that has not touched its devices yet.
func New(config Config) *Miner {
	m := &Miner{
		Config:    config,
		allocator: newAllocator(config.Log),
		backlog:   make(chan candidate, maxBacklog),
		hashing:   make(chan struct{}),
	}
	m.beganHashing = sync.OnceFunc(func() {
		m.tally.update(func(s *Stats) { s.Began = time.Now() })
		close(m.hashing)
	})
	for _, assignment := range config.Devices {
		m.workers = append(m.workers, &worker{Assignment: assignment, miner: m})
	}
	return m
}

// Offer makes job the one to hash. It may be called before Run, and while the devices load.
func (m *Miner) Offer(job Job) { m.allocator.offer(job) }

// Run loads the devices and mines until the time limit or the end of ctx. Before it returns it submits the shares that
// were found and waits briefly for their verdicts, so their source should outlive ctx. A device that fails is dropped
// and the others go on.
func (m *Miner) Run(ctx context.Context) error {
	m.Log.Infof("%s started, using '%s' algorithm.", report.Count(len(m.workers), "miner thread"), m.Algorithm.Name)
	submitting, stopSubmitting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopSubmitting()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	var workers, others sync.WaitGroup
	var failed atomic.Int32
	for _, w := range m.workers {
		workers.Go(func() {
			if err := w.run(ctx); err != nil && ctx.Err() == nil {
				failed.Add(1)
				m.Log.Errorf("%s is out of use: %v", w.Device.Info().Label(), err)
			}
		})
	}
	var grace *time.Timer
	others.Go(func() { m.checkBacklog(submitting) })
	others.Go(func() {
		m.watch(ctx)
		stop()
		// The grace starts here, not when the workers end: they may be waiting on a pool that does not answer.
		grace = time.AfterFunc(verdictGrace, stopSubmitting)
	})

	workers.Wait()
	stop()
	close(m.backlog)
	others.Wait()
	grace.Stop()
	if int(failed.Load()) == len(m.workers) {
		return ErrNoDevice
	}
	return nil
}

// watch logs the devices' rates until the time limit or the end of ctx.
func (m *Miner) watch(ctx context.Context) {
	select {
	case <-m.hashing:
	case <-ctx.Done():
		return
	}
	var limit <-chan time.Time
	if m.TimeLimit > 0 {
		limit = time.After(m.TimeLimit)
	}
	for tick := time.Tick(rateLogInterval); ; {
		select {
		case <-tick:
			for _, w := range m.workers {
				info := w.Device.Info()
				m.Log.Routinef("%s: %s, %s", info.Label(), info.Name, report.Rate(w.meter.rate()))
			}
		case <-limit:
			m.Log.Infof("Time limit of %g s reached", m.TimeLimit.Seconds())
			return
		case <-ctx.Done():
			return
		}
	}
}

// Stats returns the score so far.
func (m *Miner) Stats() Stats {
	stats := m.tally.read()
	if stats.Began.IsZero() {
		return stats
	}
	for _, w := range m.workers {
		if latest := w.meter.read(); latest.hashes > 0 {
			stats.Hashes += latest.hashes
			stats.Hashing = max(stats.Hashing, latest.at.Sub(stats.Began))
		}
	}
	return stats
}

// rate is the recent hashes a second of all devices.
func (m *Miner) rate() (sum float64) {
	for _, w := range m.workers {
		sum += w.meter.rate()
	}
	return sum
}
