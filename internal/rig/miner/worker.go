package miner

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"adit/internal/algo/family"
	"adit/internal/device"
	"adit/internal/report"
	"adit/internal/rig/status"
)

// restartPauses are the waits before a failed device's restarts. When they are used up it is dropped. Each
// leaves time to load again within 15 s.
var restartPauses = [...]time.Duration{time.Second, 4 * time.Second, 8 * time.Second}

// faultWindow is how long a device must work before its count of faults is reset.
const faultWindow = 10 * time.Minute

// A worker keeps one device mining, through changes of program and through faults.
type worker struct {
	Assignment
	miner  *Miner
	info   device.Info
	log    report.Log
	meter  meter
	paused watched[string] // the reason

	mu       sync.Mutex
	counters status.Device
}

func newWorker(m *Miner, assignment Assignment) *worker {
	info := assignment.Device.Info()
	return &worker{
		Assignment: assignment, miner: m, info: info,
		log:      m.Log.With(slog.String("device", info.ID())),
		meter:    meter{window: cmp.Or(m.RateWindow, defaultRateWindow)},
		counters: describe(info),
	}
}

// run returns when ctx ends, even if the device is stuck in a call. It calls dropped when it gives the device up.
func (w *worker) run(ctx context.Context, dropped func()) {
	var tested family.Program // whose self-test the device has passed
	for faults := 0; ctx.Err() == nil; {
		program, changed := w.miner.wanted.get()
		f := &feed{worker: w, program: program, outdated: changed}
		began := time.Now()
		w.enter(status.DeviceLoading)
		err := f.watchdog.supervise(ctx, func() error { return f.run(ctx) })
		hung := errors.Is(err, errHung)
		if isolated, ok := w.Device.(device.Isolated); ok && hung {
			isolated.Interrupt()
		}
		if f.selfTested.Load() {
			tested = program
		}
		if err == nil || ctx.Err() != nil {
			continue
		}

		w.update(func(s *status.Device) { s.Faults, s.LastFault = s.Faults+1, report.Printable(err.Error()) })
		if time.Since(began) > faultWindow {
			faults = 0
		}
		var again <-chan time.Time
		// A device that has never run the program, and plainly refuses it or gets it wrong, would do so again.
		if (tested == program || hung || device.Crashed(err)) && faults < len(restartPauses) {
			w.enter(status.DeviceRestarting)
			w.log.Errorf("%s failed, and restarts in %g s: %v", w.info.Label(), restartPauses[faults].Seconds(), err)
			again = time.After(restartPauses[faults])
			faults++
		} else {
			w.enter(status.DeviceDropped)
			w.log.Errorf("%s is out of use: %v", w.info.Label(), err)
			dropped()
		}
		// Another program may suit the device, but each try on a hung one may leave something stuck in the driver.
		if hung {
			changed = nil
		}
		select {
		case <-again:
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (w *worker) enter(state status.DeviceState) {
	if state != status.DeviceHashing && state != status.DeviceWaiting {
		w.meter.stop()
	}
	w.update(func(s *status.Device) { s.State = state })
}

func (w *worker) update(change func(*status.Device)) status.Device {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.counters)
	return w.counters
}

func (w *worker) stats() status.Device {
	s := w.update(func(*status.Device) {})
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
