package miner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"adit/internal/algo/family"
	"adit/internal/device"
)

const (
	// How long a call to a device may take. A load's time runs from its driver's last answer, and includes compiling.
	callTimeout = 20 * time.Second
	loadTimeout = 3 * time.Minute

	// slowdown is how far under its best speed a device may run without being taken for hung.
	slowdown = 4

	// stopTimeout is how long a call may delay the end of a run.
	stopTimeout = 2 * time.Second
)

var errHung = errors.New("it hangs")

// A watchdog notices a call to a device that does not return. Its goroutine is left behind. When the call is
// interrupted, or if it ever returns, the goroutine sees the error, closes its searcher and ends.
type watchdog struct {
	mu      sync.Mutex
	inCall  bool
	waited  time.Duration
	timeout time.Duration
	hung    error
	// responsive, if set, says that the call is making progress, or is queued for the compiler.
	responsive func() bool
}

// supervise runs work, and returns when it does or when one of its calls hangs.
func (w *watchdog) supervise(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()

	// Time is counted in ticks, so that a process that was suspended does not blame its devices.
	const period = 500 * time.Millisecond
	var stopping time.Duration
	for tick := time.Tick(period); ; {
		select {
		case err := <-done:
			return err
		case <-tick:
		}
		if ctx.Err() != nil {
			stopping += period
		}
		if err := w.check(period, stopping > stopTimeout); err != nil {
			return err
		}
	}
}

func (w *watchdog) check(elapsed time.Duration, stopping bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waited += elapsed
	if w.responsive != nil && w.responsive() {
		w.waited = 0
	}
	if w.inCall && (stopping || w.waited > w.timeout) {
		w.hung = fmt.Errorf("%w: no answer for %.0f s", errHung, w.waited.Seconds())
	}
	return w.hung
}

// enter marks the start of a call, and leave its end.
func (w *watchdog) enter(timeout time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inCall, w.waited, w.timeout = true, 0, timeout
}

// enterLoad starts a call that may last for as long as the device's driver answers.
func (w *watchdog) enterLoad(d device.Device) {
	w.enter(loadTimeout)
	if isolated, ok := d.(device.Isolated); ok {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.responsive = isolated.Responsive
	}
}

// enterBuild starts one that may build a dataset. A device with no driver to ask is the CPU, which may need hours.
func (w *watchdog) enterBuild(d device.Device) {
	if _, ok := d.(device.Isolated); ok {
		w.enterLoad(d)
	} else {
		w.enter(math.MaxInt64)
	}
}

func (w *watchdog) leave() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inCall, w.responsive = false, nil
}

// hangError is an error once a call has hung.
func (w *watchdog) hangError() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.hung
}

// watchedDevice and watchedSearcher put every call under a watchdog.
type watchedDevice struct {
	device.Device
	watchdog *watchdog
	building bool // a range may have to wait for its dataset
}

func (d *watchedDevice) Load(p family.Program) (device.Searcher, error) {
	d.watchdog.enterLoad(d.Device)
	defer d.watchdog.leave()
	s, err := d.Device.Load(p)
	if err != nil {
		return nil, err
	}
	return &watchedSearcher{Searcher: s, on: d, watchdog: d.watchdog}, nil
}

func (d *watchedDevice) Reset() error {
	d.watchdog.enter(callTimeout)
	defer d.watchdog.leave()
	return d.Device.Reset()
}

type watchedSearcher struct {
	device.Searcher
	on       *watchedDevice
	watchdog *watchdog
	queue    []launch // unfinished, oldest first
	bestRate float64  // nonces a second
}

type launch struct {
	count uint32
	at    time.Time
}

// timeout allows for the queued work, which a high intensity can make minutes long.
func (s *watchedSearcher) timeout() time.Duration {
	seconds := slowdown * s.Shape().Latency.Seconds()
	for _, l := range s.queue {
		if s.bestRate > 0 {
			seconds += slowdown * float64(l.count) / s.bestRate
		}
	}
	const year = 365 * 86400 // keeps the sum within a Duration
	return callTimeout + time.Duration(min(seconds, year)*float64(time.Second))
}

func (s *watchedSearcher) enter() {
	if s.on.building {
		s.watchdog.enterBuild(s.on.Device)
	} else {
		s.watchdog.enter(s.timeout())
	}
}

func (s *watchedSearcher) Start(r device.Range) error {
	s.queue = append(s.queue, launch{r.Count, time.Now()})
	s.enter()
	err := s.Searcher.Start(r)
	s.watchdog.leave()
	return errors.Join(err, s.watchdog.hangError())
}

func (s *watchedSearcher) Finish() (device.Result, error) {
	s.enter()
	result, err := s.Searcher.Finish()
	s.watchdog.leave()
	ended := s.queue[result.Overtook]
	s.queue = slices.Delete(s.queue, result.Overtook, result.Overtook+1)
	s.bestRate = max(s.bestRate, float64(ended.count)/max(time.Since(ended.at), time.Microsecond).Seconds())
	return result, errors.Join(err, s.watchdog.hangError())
}

func (s *watchedSearcher) Close() error {
	s.watchdog.enter(s.timeout())
	defer s.watchdog.leave()
	return s.Searcher.Close()
}
