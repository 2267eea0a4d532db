package miner

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"adit/internal/algo/family"
	"adit/internal/device"
	"adit/internal/rig/status"
	"adit/internal/work"
)

// maxWrongInRow results that do not validate mark a device as faulty. One now and then is normal for an overclocked card.
const maxWrongInRow = 10

// A feed is the device.Feed of one program on one device, from its load to its close.
type feed struct {
	*worker
	program    family.Program
	outdated   <-chan struct{} // closed when another program is wanted
	watchdog   watchdog
	selfTested atomic.Bool
	wrongInRow atomic.Int32

	queue []started       // the device's unfinished ranges, oldest first
	wake  <-chan struct{} // says when the allocator may have work again; nil if it may now

	lastJob      work.Job // of the range that finished last
	lastFinished time.Time
}

type started struct {
	jobRange
	at time.Time
}

// run returns nil when ctx ends or another program is wanted.
func (f *feed) run(ctx context.Context) (err error) {
	d := watchedDevice{f.Device, &f.watchdog}
	defer func() {
		// What the device keeps may be the cause of a fault. After a hang it is already another feed's.
		if (err != nil || ctx.Err() != nil) && f.watchdog.hangError() == nil {
			_ = d.Reset() // the next load reports a device that stays broken
		}
	}()
	searcher, err := device.Open(ctx, d, f.program)
	if err != nil {
		return err
	}
	defer searcher.Close()
	f.selfTested.Store(true)
	f.log.Infof("%s passed its self-test", f.info)
	return device.Search(ctx, searcher, f, f.FixedCount)
}

func (f *feed) isOutdated() bool {
	select {
	case <-f.outdated:
		return true
	default:
		return false
	}
}

func (f *feed) Next(size device.Size) (device.Range, bool) {
	f.wake = nil
	if paused, _ := f.paused.get(); paused != "" || f.isOutdated() {
		return device.Range{}, false
	}
	// The program may have changed since the check above. The nonces that go untried then are worth nothing.
	g, wake := f.miner.allocator.take(size)
	f.wake = wake
	if wake != nil || g.program != f.program {
		return device.Range{}, false
	}
	now := time.Now()
	f.queue = append(f.queue, started{g, now})
	f.update(func(d *status.Device) { d.State, d.RangeSize = status.DeviceHashing, g.Count })
	f.meter.start(now)
	f.miner.tally.started(g, now)
	f.miner.beganHashing()
	return g.Range, true
}

func (f *feed) Wait(ctx context.Context) bool {
	paused, toggled := f.paused.get()
	switch {
	case f.isOutdated():
		return false
	case paused != "":
		f.enter(status.DevicePaused)
		f.lastJob = nil // the pause is no part of a takeover
	case f.wake == nil:
		return true
	default:
		f.meter.setIdle()
		f.enter(status.DeviceWaiting)
	}
	select {
	case <-f.wake:
	case <-toggled:
	case <-f.outdated:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (f *feed) Done(_ device.Range, result device.Result) error {
	if err := f.watchdog.hangError(); err != nil {
		return err // the worker has moved on
	}
	now, oldest := time.Now(), f.queue[0]
	f.queue = slices.Delete(f.queue, 0, 1)
	f.meter.add(now, result.Hashed)
	f.miner.tally.finished(oldest.jobRange, result.Hashed)

	if f.lastJob != nil && f.lastJob != oldest.job && f.lastJob.Void() {
		// The new job had the device to itself once it was queued and the last old range was out.
		arrived := oldest.job.Arrived()
		f.miner.tally.takeover(max(oldest.at.Sub(arrived), f.lastFinished.Sub(arrived)))
	}
	f.lastJob, f.lastFinished = oldest.job, now

	var found []candidate
	for _, c := range result.Candidates {
		found = append(found, candidate{oldest.jobRange, c, f})
	}
	f.miner.backlog.add(found)
	if wrong := f.wrongInRow.Load(); wrong >= maxWrongInRow {
		return fmt.Errorf("%d results in a row were wrong", wrong)
	}
	return nil
}
