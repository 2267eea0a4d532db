package miner

import (
	"cmp"
	"runtime"
	"slices"
	"sync"

	"adit/internal/work"
)

const (
	// jobBacklog candidates of the newest job may wait for their check. Past that the devices wait, and none is dropped.
	jobBacklog = 2048
	// oldBacklog is how many may wait of all older jobs that are still live. Past that the oldest are dropped.
	oldBacklog = 8 * jobBacklog
	// voidBacklog is the same for void jobs, whose shares are seldom paid.
	voidBacklog = 32

	// jobInFlight shares of a job may be between their check and their verdict: 3,400 a second at 300 ms. An older job
	// counts the shares of all jobs against it, which leaves the rest of maxInFlight to the newest.
	jobInFlight = 1024
	maxInFlight = 4 * jobInFlight

	// slowCheckers is how many checks of a Slow hash run side by side. Each may take a gigabyte.
	slowCheckers = 2
)

// A backlog checks candidates in parallel and submits their shares: the newest live job's first, and void jobs' last.
type backlog struct {
	check    func(candidate) (submit func()) // nil if there is no share
	drop     func([]candidate)
	checkers int

	mu        sync.Mutex
	changed   sync.Cond
	queues    []*jobQueue // newest first
	newest    uint64      // the serial of the job that the devices hash
	checking  int
	inFlight  int
	abandoned bool
}

// A jobQueue lasts while its job has a candidate waiting or in flight.
type jobQueue struct {
	job      work.Job
	serial   uint64
	waiting  []candidate // oldest first
	checking int
	inFlight int // those that are being checked, too
}

func newBacklog(check func(candidate) func(), drop func([]candidate)) *backlog {
	b := &backlog{check: check, drop: drop, checkers: max(runtime.GOMAXPROCS(0)-1, 2)} // one core feeds the devices
	b.changed.L = &b.mu
	return b
}

// supersede frees the devices that wait on an older job's backlog.
func (b *backlog) supersede(serial uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.newest = max(b.newest, serial)
	b.changed.Broadcast()
}

// add takes the candidates of a range. It waits while their job is the newest and has too many.
func (b *backlog) add(found []candidate) {
	if len(found) == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	g := found[0].jobRange
	i, known := slices.BinarySearchFunc(b.queues, g.serial, func(q *jobQueue, serial uint64) int { return cmp.Compare(serial, q.serial) })
	if !known {
		b.queues = slices.Insert(b.queues, i, &jobQueue{job: g.job, serial: g.serial})
	}
	q := b.queues[i]
	q.waiting = append(q.waiting, found...)
	b.dispatch()
	for len(q.waiting) >= jobBacklog && q.serial >= b.newest {
		b.changed.Wait()
	}
}

// abandon drops all that waits, now and later.
func (b *backlog) abandon() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.abandoned = true
	b.dispatch()
}

// drain returns when every candidate has been dealt with.
func (b *backlog) drain() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.queues) > 0 {
		b.changed.Wait()
	}
}

// dispatch follows every change, under the lock.
func (b *backlog) dispatch() {
	var live, void []*jobQueue
	for _, q := range b.queues {
		if q.job.Void() {
			void = append(void, q)
		} else {
			live = append(live, q)
		}
	}
	old := live
	if len(live) > 0 && live[0].serial >= b.newest && !b.abandoned {
		old = live[1:]
	}
	b.trim(old, oldBacklog)
	b.trim(void, voidBacklog)

	for _, q := range slices.Concat(live, void) {
		for len(q.waiting) > 0 && b.hasRoom(q) {
			b.start(q)
		}
	}
	b.queues = slices.DeleteFunc(b.queues, func(q *jobQueue) bool { return len(q.waiting)+q.inFlight == 0 })
	b.changed.Broadcast()
}

// trim keeps the first so many candidates that wait in the queues.
func (b *backlog) trim(queues []*jobQueue, room int) {
	if b.abandoned {
		room = 0
	}
	for _, q := range queues {
		if len(q.waiting) > room {
			b.drop(q.waiting[room:])
			q.waiting = slices.Clone(q.waiting[:room])
		}
		room -= len(q.waiting)
	}
}

// hasRoom gives the newest job checkers of its own, so that it never waits for the slow check of an older one.
func (b *backlog) hasRoom(q *jobQueue) bool {
	checkers := b.checkers
	if q.waiting[0].setup.Program.Info().Slow {
		checkers = slowCheckers
	}
	if q.serial < b.newest || q.job.Void() {
		return b.checking < checkers && b.inFlight < jobInFlight
	}
	return q.checking < checkers && b.checking < 2*checkers && q.inFlight < jobInFlight && b.inFlight < maxInFlight
}

func (b *backlog) start(q *jobQueue) {
	c := q.waiting[0]
	q.waiting = q.waiting[1:]
	b.count(q, 1, 1)
	go func() {
		submit := b.check(c)
		b.finish(q, 1, 0)
		if submit != nil {
			submit()
		}
		b.finish(q, 0, 1)
	}()
}

func (b *backlog) finish(q *jobQueue, checks, flights int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.count(q, -checks, -flights)
	b.dispatch()
}

func (b *backlog) count(q *jobQueue, checks, flights int) {
	q.checking, b.checking = q.checking+checks, b.checking+checks
	q.inFlight, b.inFlight = q.inFlight+flights, b.inFlight+flights
}
