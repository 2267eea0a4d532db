// Package rig runs the pools, the miner and the cards' monitor together, and reports their status.
package rig

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"adit/internal/algo"
	"adit/internal/device"
	"adit/internal/pool"
	"adit/internal/rig/hardware"
	"adit/internal/rig/miner"
	"adit/internal/rig/status"
	"adit/internal/work"
)

// connectingGrace is how long a first connection may take, however short the time limit.
const connectingGrace = 5 * time.Second

// sensorDelay is the longest that the sensors wait for hashing to begin.
const sensorDelay = 3 * time.Second

// ErrQuit ends a run that Quit has stopped.
var ErrQuit = errors.New("stopped by the API's quit")

// A Source of work is a pool.Manager, or Offline.
type Source interface {
	Run(ctx context.Context, offer func(*algo.Algorithm, work.Job)) error
	Finished() <-chan struct{}
	Status() pool.Status
	Observe(pool.Hashing)
	Switch(n int) error
	SwitchNext() error
	SetURL(url string) error
}

// A Device is one to mine on, with all of its settings.
type Device struct {
	miner.Assignment
	Changes []hardware.Change
}

// Config says what a rig is made of.
type Config struct {
	Source
	// FindDevices may take many seconds, as the driver starts. The rig tells its status meanwhile.
	FindDevices func() ([]Device, error)
	Miner       miner.Config // but for its Devices
	Hardware    hardware.Config

	Version  string
	Launched time.Time
}

// A Rig runs once. Its methods are safe for concurrent use, also before Run.
type Rig struct {
	Config
	parts   atomic.Pointer[parts] // nil until the devices are found
	history status.History

	quitting chan struct{}
	quit     func()
}

type parts struct {
	miner   *miner.Miner
	monitor *hardware.Monitor
}

// New touches no device and no pool.
func New(config Config) *Rig {
	r := &Rig{Config: config, quitting: make(chan struct{})}
	r.quit = sync.OnceFunc(func() { close(r.quitting) })
	return r
}

// Quit makes Run end in good order.
func (r *Rig) Quit() { r.quit() }

// Run mines until a limit, a fatal error, Quit or the end of ctx. However it ends, the shares that were found are
// submitted and the cards' settings put back.
func (r *Rig) Run(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	var running sync.WaitGroup
	running.Go(func() { stop(r.watch(ctx)) })

	// The last shares need the connection, and the cards their limits, until the miner has stopped.
	supporting, stopSupporting := context.WithCancel(context.WithoutCancel(ctx))
	var sourceErr error
	p, err := r.assemble(ctx)
	if p != nil {
		running.Go(func() {
			sourceErr = r.Source.Run(supporting, p.miner.Offer)
			stop(nil)
		})
		idle := make(chan struct{})
		running.Go(func() { p.monitor.Run(supporting, idle) })
		running.Go(func() {
			select {
			case <-p.miner.Hashing():
			case <-time.After(sensorDelay):
			case <-ctx.Done():
				return
			}
			close(idle)
		})
		err = p.miner.Run(ctx)
	}
	stop(nil)
	stopSupporting()
	running.Wait()
	if errors.Is(context.Cause(ctx), ErrQuit) {
		return ErrQuit
	}
	return errors.Join(err, sourceErr)
}

// watch keeps the history and tells the source the hash rate, until there is a reason to stop.
func (r *Rig) watch(ctx context.Context) error {
	var idle time.Duration
	for tick := time.Tick(status.SampleInterval); ; {
		select {
		case <-tick:
			s := r.Snapshot()
			r.history.Add(s)
			r.Observe(pool.Hashing{Rate: s.Rate, Idle: s.Idle()})
			if r.Stats().Began.IsZero() && s.Loaded() {
				idle += status.SampleInterval
			}
			if r.idleTooLong(idle, s) {
				r.Miner.Log.Warnf("Time limit of %g s reached with nothing mined; %s", r.Miner.TimeLimit.Seconds(), s.Condition)
				return nil
			}
		case <-r.quitting:
			return ErrQuit
		case <-r.Finished():
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

// idleTooLong reports whether the time limit ends a run that has not begun to hash, whose devices have been ready for so long.
func (r *Rig) idleTooLong(idle time.Duration, s status.Snapshot) bool {
	limit := r.Miner.TimeLimit
	if limit == 0 || !r.Stats().Began.IsZero() {
		return false
	}
	if s.Condition.State == status.Starting {
		limit = max(limit, connectingGrace)
	}
	return idle >= limit
}

// assemble returns nothing if ctx ends first, since a driver may hang while it starts.
func (r *Rig) assemble(ctx context.Context) (*parts, error) {
	var devices []Device
	found := make(chan error, 1)
	go func() {
		var err error
		devices, err = r.FindDevices()
		found <- err
	}()
	select {
	case err := <-found:
		if err != nil {
			return nil, err
		}
	case <-ctx.Done():
		return nil, nil
	}

	p, config := &parts{}, r.Miner
	var gpus []hardware.GPU
	for n, d := range devices {
		config.Devices = append(config.Devices, d.Assignment)
		if info := d.Device.Info(); info.Kind == device.GPU {
			gpus = append(gpus, hardware.GPU{Info: info, Changes: d.Changes, SetPaused: func(reason string) { p.miner.SetPaused(n, reason) }})
		} else if len(d.Changes) > 0 || r.Hardware.MaxCelsius > 0 {
			config.Log.Warnf("--max-temp, clocks and power limits are for GPUs, and do nothing for the CPU")
		}
	}
	p.miner, p.monitor = miner.New(config), hardware.NewMonitor(r.Hardware, gpus)
	r.parts.Store(p)
	return p, nil
}

// Stats is the miner's counters.
func (r *Rig) Stats() miner.Stats {
	if p := r.parts.Load(); p != nil {
		return p.miner.Stats()
	}
	return miner.Stats{}
}
