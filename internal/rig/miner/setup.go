package miner

import (
	"adit/internal/algo"
	"adit/internal/algo/family"
	"adit/internal/device"
	"adit/internal/work"
)

// keptSetups are enough for the present one, those ahead, the last, and those of a backup pool.
const keptSetups = 8

// A setup is what the devices load for a job. Jobs that need the same get the same value.
type setup struct {
	*device.Setup        // nil until the first job of a family.Generated
	series        string // the algorithm's name, if its setups follow one another with the chain's height
}

// continues reports whether going from the other setup to this one is no change of algorithm.
func (s *setup) continues(other *setup) bool {
	return s == other || other != nil && s.series != "" && s.series == other.series
}

type setupKey struct {
	program family.Program
	dataset device.Dataset
}

type setups struct {
	recent family.Recent[setupKey, *setup]
}

// first is what the devices load before any job has come.
func (c *setups) first(a *algo.Algorithm) *setup {
	if a.IsGenerated() {
		return &setup{series: a.Name}
	}
	s, _ := c.of(a, a.Sample()) // every family hashes its sample
	return s
}

// of returns the setup of a header, or says why it cannot be hashed.
func (c *setups) of(a *algo.Algorithm, h work.Header) (*setup, error) {
	program, err := a.Program(h)
	if err != nil {
		return nil, err
	}
	return c.recent.Get(setupKey{program, device.DatasetOf(program, h)}, keptSetups, func() *setup {
		s := &setup{Setup: device.NewSetup(program, h)}
		if a.IsGenerated() {
			s.series = a.Name
		}
		return s
	}), nil
}

// after lists those that may soon follow a header's, the likeliest first.
func (c *setups) after(a *algo.Algorithm, h work.Header) (next []*setup) {
	generated, ok := a.Family.(family.Generated)
	if !ok {
		return nil
	}
	for _, later := range generated.Next(h) {
		if s, err := c.of(a, later); err == nil {
			next = append(next, s)
		}
	}
	return next
}
