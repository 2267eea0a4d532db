package miner

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"adit/internal/device"
	"adit/internal/rig/status"
	"adit/internal/work"
)

// maxWrongInRow results that do not validate mark a device as faulty. One now and then is normal for an overclocked card.
const maxWrongInRow = 10

// A change to the algorithm's next dataset or program is shown as loading only if it lasts this long.
const (
	quietBuild  = 250 * time.Millisecond
	quietReload = 5 * time.Second
)

// A feed is the device.Feed of one setup on one device, from its load to its close.
type feed struct {
	*worker
	setup      *setup
	outdated   <-chan struct{} // closed when another setup is wanted
	watchdog   watchdog
	selfTested atomic.Bool
	wrongInRow atomic.Int32

	continued bool   // the device comes straight from another setup of the algorithm
	builds    bool   // that one had another dataset, or there was none
	audit     *audit // of the dataset
	progress

	queue   []started // the device's unfinished ranges, oldest first
	drought *drought  // nil if the allocator may have work
}

// progress is what a feed takes over from the one that it continues.
type progress struct {
	pacer        device.Pacer
	prepared     []*setup
	lastJob      work.Job // of the last range that finished as the oldest
	lastFinished time.Time
}

type started struct {
	jobRange
	at time.Time
}

// newFeed takes the feed before it, if that has ended without a fault.
func newFeed(w *worker, last *feed) *feed {
	f := &feed{worker: w, audit: new(audit)}
	f.setup, f.outdated = w.miner.wanted.get()
	f.pacer.FixedCount = w.FixedCount
	if f.setup.Setup == nil {
		return f
	}
	f.continued = last != nil && last.selfTested.Load() && f.setup.Builds() && f.setup.continues(last.setup)
	f.builds = f.setup.Builds()
	if f.continued {
		f.progress = last.progress
		if f.setup.Dataset == last.setup.Dataset {
			f.builds, f.audit = false, last.audit
		}
	}
	return f
}

// run returns nil when ctx ends or another setup is wanted.
func (f *feed) run(ctx context.Context) (err error) {
	if f.setup.Setup == nil {
		for f.Wait(ctx) {
			f.Next(device.Size{}) // it has no range for us, but learns why
		}
		return nil
	}
	d := &watchedDevice{Device: f.Device, watchdog: &f.watchdog}
	defer func() {
		// What the device keeps may be the cause of a fault. After a hang it is already another feed's.
		if (err != nil || ctx.Err() != nil) && f.watchdog.hangError() == nil {
			_ = d.Reset() // the next load reports a device that stays broken
		}
	}()
	searcher, err := f.open(ctx, d)
	if err != nil {
		return err
	}
	defer searcher.Close()
	return device.Search(ctx, searcher, f, &f.pacer)
}

func (f *feed) open(ctx context.Context, d *watchedDevice) (device.Searcher, error) {
	reason, quiet := "", quietReload
	if f.builds {
		reason, quiet = "building "+f.setup.Dataset.String(), quietBuild
	}
	passed := f.log.Infof
	if f.continued {
		passed = f.log.Debugf
		f.enterLoadingAfter(quiet, reason)
	} else {
		f.enter(status.DeviceLoading, reason)
	}

	began := time.Now()
	d.building = f.builds
	searcher, _, err := f.setup.Open(ctx, d)
	d.building = false
	if err != nil {
		return nil, err
	}
	f.selfTested.Store(true)
	if f.builds {
		f.log.Infof("%s: %s, is ready after %.2f s", f.info.Label(), f.setup.Dataset, time.Since(began).Seconds())
	}
	passed("%s passed its self-test", f.info)
	return searcher, nil
}

// lookAhead prepares in the background those of the setups that it has not yet. Nothing waits for that, since it
// cannot be interrupted.
func (f *feed) lookAhead(upcoming []*setup) {
	if slices.Equal(upcoming, f.prepared) {
		return
	}
	prepared, d := f.prepared, f.Device
	f.prepared = upcoming
	go func() {
		for _, s := range upcoming {
			if !slices.Contains(prepared, s) {
				s.Prepare(d)
			}
		}
	}()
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
	f.drought = nil
	if paused, _ := f.paused.get(); paused != "" || f.isOutdated() {
		return device.Range{}, false
	}
	g, drought := f.miner.allocator.take(f.setup, size)
	f.drought = drought
	if drought != nil {
		return device.Range{}, false
	}
	if limit := auditLimit(f.pacer.Rate()); f.setup.Builds() && limit > g.Limit {
		g.Limit, g.forAudit = limit, true
	}
	f.lookAhead(g.upcoming)
	now := time.Now()
	f.queue = append(f.queue, started{g, now})
	f.enter(status.DeviceHashing, "")
	f.update(func(d *status.Device) { d.RangeSize = g.Count })
	f.meter.start(now)
	f.miner.tally.started(g, now)
	f.miner.beganHashing()
	return g.Range, true
}

func (f *feed) Wait(ctx context.Context) bool {
	paused, toggled := f.paused.get()
	var wake <-chan struct{}
	switch {
	case f.isOutdated():
		return false
	case paused != "":
		f.enter(status.DevicePaused, "")
		f.lastJob = nil // the pause is no part of a takeover
	case f.drought == nil:
		return true
	default:
		f.meter.setIdle()
		f.enter(status.DeviceWaiting, f.drought.reason)
		wake = f.drought.over
	}
	select {
	case <-wake:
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
	now, ended := time.Now(), f.queue[result.Overtook]
	f.queue = slices.Delete(f.queue, result.Overtook, result.Overtook+1)
	f.meter.add(now, result.Hashed)
	f.miner.tally.finished(ended.jobRange, result.Hashed)
	if result.Overtook == 0 {
		f.timeTakeover(ended, now)
	}

	var found []candidate
	for _, c := range result.Candidates {
		found = append(found, candidate{ended.jobRange, c, f})
	}
	f.miner.backlog.add(found)
	if f.setup.Builds() {
		return f.audit.err()
	}
	if wrong := f.wrongInRow.Load(); wrong >= maxWrongInRow {
		return fmt.Errorf("%d results in a row were wrong", wrong)
	}
	return nil
}

// timeTakeover takes the oldest range as it ends.
func (f *feed) timeTakeover(oldest started, now time.Time) {
	if f.lastJob != nil && f.lastJob != oldest.job && f.lastJob.Void() {
		// The new job had the device to itself once it was queued and the last old range was out.
		arrived := oldest.job.Arrived()
		f.miner.tally.takeover(max(oldest.at.Sub(arrived), f.lastFinished.Sub(arrived)))
	}
	f.lastJob, f.lastFinished = oldest.job, now
}
