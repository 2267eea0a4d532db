// Package miner turns jobs into checked shares: it shares nonce ranges out over the devices, rehashes what they find,
// submits it to the job's source and counts the verdicts. It knows no protocol.
package miner

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"adit/internal/algo"
	"adit/internal/device"
	"adit/internal/report"
	"adit/internal/rig/status"
	"adit/internal/work"
)

const (
	defaultRateInterval = 3 * time.Second
	defaultRateWindow   = 10 * time.Second

	// verdictGrace is how long the last shares may delay the end.
	verdictGrace = 3 * time.Second
)

// These end a run. The log has the reasons.
var (
	ErrNoDevice   = errors.New("no device is left to mine on")
	ErrDeviceLost = errors.New("a device is out of use")
)

// Config says what to mine.
type Config struct {
	Algorithm  *algo.Algorithm // loaded before any job comes, unless it builds datasets; a job may name another
	TimeLimit  time.Duration   // from the first range; 0 is none
	StopOnLoss bool            // end the run when any device is dropped, not only the last

	Log            report.Log
	RateInterval   time.Duration // between the lines of device rates; 0 is 3 s
	RateWindow     time.Duration // how far back a rate looks; 0 is 10 s
	HideDifficulty bool          // share lines show the percent accepted instead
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
	setups    setups
	wanted    watched[*setup] // by the newest job
	crew      crew
	backlog   *backlog
	tally     tally
	stopped   atomic.Pointer[time.Time] // when the run was told to end

	stopSubmitting func()

	hashing      chan struct{} // closed by beganHashing
	beganHashing func()
}

// New returns a miner with no devices.
func New(config Config) *Miner {
	m := &Miner{
		Config:    config,
		allocator: newAllocator(config.Log),
		hashing:   make(chan struct{}),
	}
	m.wanted.set(m.setups.first(config.Algorithm))
	m.beganHashing = sync.OnceFunc(func() { close(m.hashing) })
	submitting, cancel := context.WithCancel(context.Background())
	m.backlog = newBacklog(func(c candidate) func() { return m.check(submitting, c) }, m.drop)
	m.stopSubmitting = func() {
		m.backlog.abandon()
		cancel()
	}
	return m
}

// Offer makes job the one to hash. It may be called before Run, and while the devices load. If the job needs another
// program or dataset, the devices load that and pass its self-test first. A job that no program can hash is refused in the log.
func (m *Miner) Offer(a *algo.Algorithm, job work.Job) {
	first, _ := job.Header(0)
	wanted, err := m.setups.of(a, first)
	if err != nil {
		m.Log.Errorf("This job cannot be mined: %v", err)
		m.allocator.refuse(err)
		return
	}
	if current, _ := m.wanted.get(); !wanted.continues(current) {
		name := wanted.Program.Info().Name
		if wanted.Program == a.Usual() {
			name = a.Name
		}
		m.Log.Infof("Changing to the '%s' algorithm", name)
	}
	m.wanted.set(wanted)
	serial, changed := m.tally.offered(a)
	if changed {
		for _, w := range m.crew.list() {
			w.meter.stop() // a device's last ranges are not of the new algorithm
		}
	}
	m.allocator.offer(task{job, serial, a, wanted, m.setups.after(a, first)}, first)
	m.backlog.supersede(serial)
}

// Hashing is closed when the first range starts.
func (m *Miner) Hashing() <-chan struct{} { return m.hashing }

// Run loads the devices and mines until the time limit or the end of ctx. Before it returns it submits the shares that
// were found and waits briefly for their verdicts, so their source should outlive ctx. A device that fails or hangs is
// restarted or dropped, and the others go on.
func (m *Miner) Run(ctx context.Context) error {
	m.Log.Infof("%s started, using '%s' algorithm.", report.Count(len(m.crew.list()), "miner thread"), m.Algorithm.Name)
	defer m.stopSubmitting()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	m.crew.start(func(w *worker) {
		w.run(ctx, func() {
			if err := m.lossError(); err != nil {
				stop(err)
			}
		})
	})
	var others sync.WaitGroup
	var grace *time.Timer
	others.Go(func() {
		m.watch(ctx)
		m.stopped.Store(new(time.Now()))
		stop(nil)
		// The grace starts here, not when the workers end: they may be waiting on a pool that does not answer.
		grace = time.AfterFunc(verdictGrace, m.stopSubmitting)
	})

	<-ctx.Done()
	m.crew.wait()
	m.backlog.drain()
	others.Wait()
	grace.Stop()
	if err := context.Cause(ctx); errors.Is(err, ErrNoDevice) || errors.Is(err, ErrDeviceLost) {
		return err
	}
	return nil
}

// lossError says whether the run must end, now that a device has been dropped.
func (m *Miner) lossError() error {
	if m.StopOnLoss {
		return ErrDeviceLost
	}
	for _, w := range m.crew.list() {
		if w.stats().State != status.DeviceDropped {
			return nil
		}
	}
	return ErrNoDevice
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
	for tick := time.Tick(cmp.Or(m.RateInterval, defaultRateInterval)); ; {
		select {
		case <-tick:
			unit := cmp.Or(m.tally.read().Unit, m.Algorithm.Unit())
			for _, w := range m.crew.list() {
				rate := w.meter.rate()
				w.log.With(slog.Float64("hashes_per_second", rate)).Routinef("%s: %s, %s", w.info.Label(), w.info.Name, report.Rate(rate, unit))
			}
		case <-limit:
			m.Log.Infof("Time limit of %g s reached", m.TimeLimit.Seconds())
			return
		case <-ctx.Done():
			return
		}
	}
}

// Stats returns the counters so far.
func (m *Miner) Stats() Stats {
	stats := m.tally.read()
	if !stats.Since.IsZero() {
		stats.Hashing = max(m.countedTo().Sub(stats.Since), 0)
	}
	return stats
}

// countedTo is the end of the period that the mean rates cover. While ranges are under way that is the end of the last
// finished one, since their hashes are not counted yet. Otherwise it is now.
func (m *Miner) countedTo() time.Time {
	now := *cmp.Or(m.stopped.Load(), new(time.Now()))
	var last time.Time
	anyBusy := false
	for _, w := range m.crew.list() {
		at, busy := w.meter.countedTo(now)
		anyBusy = anyBusy || busy
		if at.After(last) {
			last = at
		}
	}
	if anyBusy || last.After(now) {
		return last
	}
	return now
}

// DeviceStats returns each device's state and counters, in the order of Add.
func (m *Miner) DeviceStats() []status.Device {
	var stats []status.Device
	for _, w := range m.crew.list() {
		stats = append(stats, w.stats())
	}
	return stats
}

// Rate is the recent hashes a second of all devices.
func (m *Miner) Rate() (sum float64) {
	for _, w := range m.crew.list() {
		sum += w.meter.rate()
	}
	return sum
}
