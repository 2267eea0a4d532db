package miner

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"adit/internal/device"
	"adit/internal/report"
	"adit/internal/rig/status"
)

// A worker keeps one device mining, through changes of setup and through faults.
type worker struct {
	Assignment
	miner  *Miner
	info   device.Info
	log    report.Log
	meter  meter
	paused watched[string] // the reason

	dismissed context.Context // ends when the device is removed
	dismiss   context.CancelFunc
	running   sync.WaitGroup

	mu       sync.Mutex
	counters status.Device
	load     *quietLoad // the one under way, if any
}

type quietLoad struct {
	shownFrom time.Time
	reason    string
}

func newWorker(m *Miner, assignment Assignment) *worker {
	info := assignment.Device.Info()
	w := &worker{
		Assignment: assignment, miner: m, info: info,
		log:      m.Log.With(slog.String("device", info.ID())),
		meter:    meter{window: cmp.Or(m.RateWindow, defaultRateWindow)},
		counters: describe(info),
	}
	w.dismissed, w.dismiss = context.WithCancel(context.Background())
	return w
}

// run returns when ctx ends or the device is removed, even if it is stuck in a call. It calls dropped when it gives
// the device up.
func (w *worker) run(ctx context.Context, dropped func()) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(w.dismissed, stop)()

	var last *feed
	var record faultRecord
	for ctx.Err() == nil {
		f, began := newFeed(w, last), time.Now()
		err := f.watchdog.supervise(ctx, func() error { return f.run(ctx) })
		hung := errors.Is(err, errHung)
		if isolated, ok := w.Device.(device.Isolated); ok && hung {
			isolated.Interrupt()
		}
		record.worked(f, time.Since(began))
		if err == nil || ctx.Err() != nil {
			last = f
			if f.setup.series != "" {
				w.awaitResume(ctx) // a card that is too hot builds no dataset
			}
			continue
		}

		last = nil
		w.update(func(s *status.Device) { s.Faults, s.LastFault = s.Faults+1, report.Printable(err.Error()) })
		var again <-chan time.Time
		switch remedy, pause := record.judge(f.setup, err); remedy {
		case rebuild:
			w.log.Warnf("%s builds %s again, and its memory's clock may be too high: %v", w.info.Label(), f.setup.Dataset.Name, err)
			continue
		case restart:
			w.enter(status.DeviceRestarting, "")
			w.log.Errorf("%s failed, and restarts in %g s: %v", w.info.Label(), pause.Seconds(), err)
			again = time.After(pause)
		case drop:
			w.enter(status.DeviceDropped, "")
			w.log.Errorf("%s is out of use: %v", w.info.Label(), err)
			dropped()
		}
		w.rest(ctx, again, f.setup, hung)
	}
}

func (w *worker) awaitResume(ctx context.Context) {
	for paused, toggled := w.paused.get(); paused != "" && ctx.Err() == nil; paused, toggled = w.paused.get() {
		w.enter(status.DevicePaused, "")
		select {
		case <-toggled:
		case <-ctx.Done():
		}
	}
}

// rest waits until it is time to try again, or until another algorithm is wanted. That is no reason to try a hung
// device, since each try may leave something stuck in the driver.
func (w *worker) rest(ctx context.Context, again <-chan time.Time, failed *setup, hung bool) {
	for {
		wanted, changed := w.miner.wanted.get()
		if !hung && !wanted.continues(failed) {
			return
		}
		select {
		case <-changed:
		case <-again:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (w *worker) enter(state status.DeviceState, reason string) {
	if state != status.DeviceHashing && state != status.DeviceWaiting {
		w.meter.stop()
	}
	w.update(func(s *status.Device) { s.State, s.Reason, w.load = state, reason, nil })
}

// enterLoadingAfter shows a load only if it lasts. The rate's window goes on through it.
func (w *worker) enterLoadingAfter(quiet time.Duration, reason string) {
	w.meter.setIdle()
	w.update(func(*status.Device) { w.load = &quietLoad{time.Now().Add(quiet), reason} })
}

func (w *worker) update(change func(*status.Device)) status.Device {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.counters)
	return w.counters
}

func (w *worker) stats() status.Device {
	var load *quietLoad
	s := w.update(func(*status.Device) { load = w.load })
	if load != nil && time.Now().After(load.shownFrom) {
		s.State, s.Reason = status.DeviceLoading, load.reason
	}
	s.Rate, s.Hashes = w.meter.rate(), w.meter.read().hashes
	s.PauseReason, _ = w.paused.get()
	return s
}

// describe is a device's status before it has done anything.
func describe(info device.Info) status.Device {
	d := status.Device{ID: info.ID(), Label: info.Label(), Name: report.Printable(info.Name), State: status.DeviceLoading}
	if info.Kind == device.GPU {
		d.Card = &status.Card{
			Number: info.Index, PCIAddress: info.PCIAddress, SM: info.SM, MemoryBytes: info.MemoryBytes,
			ClockMHz: info.ClockMHz, MemoryClockMHz: info.MemoryClockMHz,
		}
	}
	return d
}
