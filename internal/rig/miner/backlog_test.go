package miner

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/device"
	"adit/internal/work"
)

type voidable struct {
	work.Job
	void atomic.Bool
}

func (j *voidable) Void() bool { return j.void.Load() }

// A bench is a backlog of two checkers, whose checks and verdicts take a fixed time.
type bench struct {
	*backlog
	slow    bool
	mu      sync.Mutex
	started []uint64 // the serial of each check
	dropped atomic.Int64
}

func newBench(t *testing.T, check, verdict time.Duration) *bench {
	b := &bench{}
	b.backlog = newBacklog(func(c candidate) func() {
		b.mu.Lock()
		b.started = append(b.started, c.serial)
		b.mu.Unlock()
		time.Sleep(check)
		return func() { time.Sleep(verdict) }
	}, func(dropped []candidate) { b.dropped.Add(int64(len(dropped))) })
	b.checkers = 2
	t.Cleanup(func() {
		b.abandon()
		b.drain()
	})
	return b
}

// offer starts a job, and a device that finds so many candidates in it. The channel closes when the device is free.
func (b *bench) offer(serial uint64, count int) (*voidable, <-chan struct{}) {
	job, free := &voidable{}, make(chan struct{})
	b.supersede(serial)
	go func() {
		b.add(slices.Repeat([]candidate{{jobRange: jobRange{task: task{job: job, serial: serial, setup: &setup{Setup: &device.Setup{Program: &chain.Chain{Spec: family.Spec{Slow: b.slow}}}}}}}}, count))
		close(free)
	}()
	synctest.Wait()
	return job, free
}

func (b *bench) checkStarted(t *testing.T, want ...uint64) {
	t.Helper()
	synctest.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.Equal(b.started, want) {
		t.Errorf("checks started for jobs %v, want %v", b.started, want)
	}
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func TestAnOldJobsFloodHoldsUpNeitherDevicesNorShares(t *testing.T) {
	for _, clean := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			b := newBench(t, 20*time.Second, 0)
			old, free := b.offer(1, 2*jobBacklog)
			if closed(free) {
				t.Error("the device went on with a full backlog")
			}
			old.void.Store(clean)
			if b.offer(2, 2); !closed(free) {
				t.Error("the device still waits for the old job")
			}
			b.checkStarted(t, 1, 1, 2, 2)
			if want := int64(2*jobBacklog - 2 - voidBacklog); clean && b.dropped.Load() != want || !clean && b.dropped.Load() != 0 {
				t.Errorf("%d were dropped; the job was clean: %t", b.dropped.Load(), clean)
			}
		})
	}
}

func TestLiveJobsComeNewestFirstAndVoidOnesLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, time.Second, 0)
		b.checkers = 1
		b.offer(1, 2)
		second, _ := b.offer(2, 2)
		b.offer(3, 1)
		b.offer(4, 1)
		second.void.Store(true)
		b.drain()
		b.checkStarted(t, 1, 2, 4, 3, 1, 2)
	})
}

func TestFloodsOfManyJobsTakeBoundedMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const jobs = 30
		b := newBench(t, time.Hour, 0)
		b.checkers, b.slow = 16, true
		for serial := range uint64(jobs) {
			b.offer(1+serial, jobBacklog)
		}
		b.checkStarted(t, 1, 1, 2, 2)
		if kept := jobs*jobBacklog - 4 - b.dropped.Load(); kept != oldBacklog+jobBacklog {
			t.Errorf("%d candidates wait", kept)
		}
	})
}

func TestAnOldJobsUnansweredSharesLeaveRoomForTheNewJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, 0, time.Hour)
		b.offer(1, 2*maxInFlight)
		b.offer(2, 1)
		b.checkStarted(t, append(slices.Repeat([]uint64{1}, jobInFlight), 2)...)
	})
}
