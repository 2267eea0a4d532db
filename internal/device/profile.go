package device

import (
	"errors"
	"time"

	"adit/internal/work"
)

// ErrNoProfile means that a searcher is no Profiler.
var ErrNoProfile = errors.New("this device cannot time the stages of a chain")

// profileTime is about how long the timed range lasts, so that the start of each part is a small share of it.
const profileTime = 100 * time.Millisecond

// A Cost is one part's share of the time of a finished hash.
type Cost struct {
	Stages      []string `json:"stages"`
	Nanoseconds float64  `json:"ns_per_hash"`
	Percent     float64  `json:"percent"`
}

// Profile says where the time of a finished hash goes, for an idle searcher of the given hashes a second.
func Profile(s Searcher, header work.Header, rate float64) ([]Cost, error) {
	profiler, ok := s.(Profiler)
	if !ok {
		return nil, ErrNoProfile
	}
	granule := s.Shape().Granule
	count := uint32(min(rate*profileTime.Seconds(), maxCount))
	r := Range{Header: header, Count: max(count/granule, 1) * granule, MayDrop: true}

	// The parts do not tell how many nonces reach the end, so the range runs once in the usual way.
	if err := s.Start(r); err != nil {
		return nil, err
	}
	result, err := s.Finish()
	if err != nil {
		return nil, err
	}
	parts, err := profiler.Profile(r)
	if err != nil {
		return nil, err
	}
	total := time.Nanosecond // never zero
	for _, p := range parts {
		total += p.Time
	}
	costs := make([]Cost, len(parts))
	for i, p := range parts {
		costs[i] = Cost{p.Stages, float64(p.Time) / float64(max(result.Hashed, 1)), 100 * float64(p.Time) / float64(total)}
	}
	return costs, nil
}
