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

// maxWrongInRow results that do not validate mark a device as faulty. One now and then is an overclocked card's way.
const maxWrongInRow = 10

// A session is one load of one program on a device, and that searcher's device.Feed.
type session struct {
	*worker
	program    family.Program
	outdated   <-chan struct{} // closed when another program is wanted
	watchdog   watchdog
	passed     atomic.Bool // the self-test
	wrongInRow atomic.Int32

	queue []started       // the device's unfinished ranges, oldest first
	wake  <-chan struct{} // says when the allocator may have work again; nil if it may now

	lastJob      work.Job // of the range that finished last
	lastFinished time.Time
}

type started struct {
	grant
	at time.Time
}

// run returns nil when ctx ends or another program is wanted.
func (s *session) run(ctx context.Context) (err error) {
	d := watchedDevice{s.Device, &s.watchdog}
	defer func() {
		// What the device keeps may be the cause of a fault. After a hang it is already another session's.
		if (err != nil || ctx.Err() != nil) && s.watchdog.verdict() == nil {
			_ = d.Reset() // the next load reports a device that stays broken
		}
	}()
	searcher, err := device.Open(ctx, d, s.program)
	if err != nil {
		return err
	}
	defer searcher.Close()
	s.passed.Store(true)
	s.log.Infof("%s passed its self-test", s.info)
	return device.Search(ctx, searcher, s, s.FixedCount)
}

func (s *session) isOutdated() bool {
	select {
	case <-s.outdated:
		return true
	default:
		return false
	}
}

func (s *session) Next(size device.Size) (device.Range, bool) {
	s.wake = nil
	if paused, _ := s.paused.get(); paused != "" || s.isOutdated() {
		return device.Range{}, false
	}
	// The program may have changed since the check above. The nonces that go untried then are worth nothing.
	g, wake := s.miner.allocator.take(size)
	s.wake = wake
	if wake != nil || g.program != s.program {
		return device.Range{}, false
	}
	now := time.Now()
	s.queue = append(s.queue, started{g, now})
	s.update(func(d *status.Device) { d.State, d.RangeSize = status.DeviceHashing, g.Count })
	s.meter.start(now)
	s.miner.tally.started(g, now)
	s.miner.beganHashing()
	return g.Range, true
}

func (s *session) Wait(ctx context.Context) bool {
	paused, toggled := s.paused.get()
	switch {
	case s.isOutdated():
		return false
	case paused != "":
		s.enter(status.DevicePaused)
		s.lastJob = nil // the pause is no part of a takeover
	case s.wake == nil:
		return true
	default:
		s.meter.rest()
		s.enter(status.DeviceWaiting)
	}
	select {
	case <-s.wake:
	case <-toggled:
	case <-s.outdated:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (s *session) Done(_ device.Range, result device.Result) error {
	if err := s.watchdog.verdict(); err != nil {
		return err // the worker has moved on
	}
	now, oldest := time.Now(), s.queue[0]
	s.queue = slices.Delete(s.queue, 0, 1)
	s.meter.add(now, result.Hashed)
	s.miner.tally.finished(oldest.grant, result.Hashed)

	if s.lastJob != nil && s.lastJob != oldest.job && s.lastJob.Void() {
		// The new job had the device to itself once it was queued and the last old range was out.
		arrived := oldest.job.Arrived()
		s.miner.tally.takeover(max(oldest.at.Sub(arrived), s.lastFinished.Sub(arrived)))
	}
	s.lastJob, s.lastFinished = oldest.job, now

	var found []candidate
	for _, c := range result.Candidates {
		found = append(found, candidate{oldest.grant, c, s})
	}
	s.miner.backlog.add(found)
	if wrong := s.wrongInRow.Load(); wrong >= maxWrongInRow {
		return fmt.Errorf("%d results in a row were wrong", wrong)
	}
	return nil
}
