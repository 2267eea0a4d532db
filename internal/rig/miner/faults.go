package miner

import (
	"errors"
	"slices"
	"time"

	"adit/internal/device"
)

// restartPauses are the waits before a failed device's restarts. When they are used up it is dropped. Each
// leaves time to load again within 15 s.
var restartPauses = [...]time.Duration{time.Second, 4 * time.Second, 8 * time.Second}

// faultWindow is how long a device must work before its count of faults is reset.
const faultWindow = 10 * time.Minute

type remedy int

const (
	rebuild remedy = iota // the dataset, at once
	restart
	drop
)

// A faultRecord decides what becomes of a device that has failed.
type faultRecord struct {
	tested   *setup        // the last whose self-test it has passed
	working  time.Duration // since its last fault, over any number of setups
	restarts int
	rebuilds []time.Time
}

func (r *faultRecord) worked(f *feed, lasted time.Duration) {
	if f.selfTested.Load() {
		r.tested = f.setup
	}
	r.working += lasted
}

// judge takes a fault in a setup, and returns the remedy and the pause before it.
func (r *faultRecord) judge(s *setup, fault error) (remedy, time.Duration) {
	if r.working > faultWindow {
		r.restarts = 0
	}
	r.working = 0
	r.rebuilds = slices.DeleteFunc(r.rebuilds, func(at time.Time) bool { return time.Since(at) > faultWindow })
	spoiled := s.Builds() && errors.As(fault, new(device.WrongHash))
	switch {
	case spoiled && len(r.rebuilds) < maxRebuilds:
		r.rebuilds = append(r.rebuilds, time.Now())
		return rebuild, 0
	case spoiled, errors.Is(fault, device.ErrTooSmall), r.restarts == len(restartPauses):
		return drop, 0
	case s.continues(r.tested), errors.Is(fault, errHung), device.Crashed(fault):
		r.restarts++
		return restart, restartPauses[r.restarts-1]
	}
	return drop, 0 // it has never run the algorithm, and plainly refuses it or gets it wrong, so it would do so again
}
