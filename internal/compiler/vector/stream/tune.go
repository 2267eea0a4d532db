package stream

import (
	"slices"
	"sync"
	"time"
)

// The best number of streams depends on the caches, the memory's bandwidth, and the other threads that share them. So it
// is found while all threads work: they take each kernel together for a turn, in rounds, and after each round the
// kernels that are clearly slower drop out. The choice is made again now and then, as the machine's load may change,
// and sooner if the chosen kernel slows down, as it does when another program takes the cache that it relied on.
const (
	rounds    = 8
	retrial   = 10 * time.Minute
	soonest   = 30 * time.Second
	slowdown  = 2    // the factor that brings the next trial forward
	firstDrop = 3    // the round after which kernels begin to drop out: the first also pays for fresh pages
	margin    = 0.25 // by which one is clearly slower then; less will do later
)

type tuner struct {
	threads int

	mu       sync.Mutex
	times    [][]time.Duration // for a nonce, by kernel
	left     []int             // the kernels that are still in the trial, or the chosen one
	turn     int               // the place in left of the kernel that runs
	reports  int               // in this turn
	round    int
	chosenAt time.Time
	promised time.Duration // the chosen kernel's time in the trial
	slowRuns int           // since then, less those that were not slow
}

func newTuner(kernels, threads int) *tuner {
	t := &tuner{threads: threads, times: make([][]time.Duration, kernels)}
	t.begin()
	return t
}

func (t *tuner) begin() {
	t.left, t.round, t.slowRuns = t.left[:0], 0, 0
	for k := range t.times {
		t.left, t.times[k] = append(t.left, k), nil
	}
}

// choose returns the kernel to run now.
func (t *tuner) choose() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	wait := retrial
	if t.slowRuns >= rounds*t.threads {
		wait = soonest
	}
	if len(t.left) == 1 && len(t.times) > 1 && time.Since(t.chosenAt) > wait {
		t.begin()
	}
	return t.left[t.turn]
}

// likeliest is the kernel for a run that is too short to time: the chosen one, or until then a middling one.
func (t *tuner) likeliest() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.left[len(t.left)/2]
}

func (t *tuner) busy() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.left) > 1 && len(t.times[0]) > 0
}

// report takes the time that a kernel took for a nonce. A turn lasts for one report from each thread.
func (t *tuner) report(kernel int, perNonce time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.left) == 1 {
		if perNonce > slowdown*t.promised {
			t.slowRuns++
		} else {
			t.slowRuns = max(t.slowRuns-1, 0)
		}
		return
	}
	t.times[kernel] = append(t.times[kernel], perNonce)
	if kernel != t.left[t.turn] {
		return
	}
	t.reports++
	if t.reports < t.threads {
		return
	}
	t.reports, t.turn = 0, (t.turn+1)%len(t.left)
	if t.turn == 0 {
		t.endRound()
	}
}

func (t *tuner) endRound() {
	t.round++
	if t.round < firstDrop {
		return
	}
	best := slices.MinFunc(t.left, func(a, b int) int { return int(t.mean(a) - t.mean(b)) })
	limit := float64(t.mean(best)) * (1 + margin/float64(t.round-firstDrop+1))
	t.left = slices.DeleteFunc(t.left, func(k int) bool {
		return k != best && (t.round == rounds || float64(t.mean(k)) > limit)
	})
	t.chosenAt, t.promised = time.Now(), t.mean(best)
}

// mean counts the slow runs too: a kernel that is quick only while other programs leave it the cache earns little.
func (t *tuner) mean(kernel int) time.Duration {
	var sum time.Duration
	for _, took := range t.times[kernel] {
		sum += took
	}
	return sum / time.Duration(len(t.times[kernel]))
}

// A stopwatch adds up the calls of a run, without the time for which other programs took the core.
type stopwatch struct {
	last           time.Time
	lapTime, total time.Duration
}

func (s *stopwatch) start() { s.last, s.total = time.Now(), 0 }

// lap counts a call as the one before it, if it took as long as a system's time slice.
func (s *stopwatch) lap() {
	const timeSlice = 2 * time.Millisecond
	now := time.Now()
	if took := now.Sub(s.last); took < timeSlice || s.lapTime == 0 {
		s.lapTime = min(took, timeSlice)
	}
	s.last, s.total = now, s.total+s.lapTime
}
