package cpu

import (
	"time"

	"adit/internal/algo/chain"
	"adit/internal/compiler/vector"
	"adit/internal/device"
)

// Profile implements device.Profiler, on one thread. The threads share a range's work evenly, so each time is divided
// by their number.
func (s *searcher) Profile(r device.Range) ([]device.Part, error) {
	bound, err := s.bind(r)
	if err != nil {
		return nil, err
	}
	defer bound.release()
	w := newWorker(s.codeCache)
	defer w.scratch.Close()
	if _, err := w.search(s.open, bound, nil); err != nil { // the first run pays for the worker's fresh pages
		return nil, err
	}
	parts := make([]device.Part, len(w.queues))
	for i, q := range w.queues {
		parts[i].Stages = chain.Names(q.run.stages)
		q.runner = timedRunner{q.runner, &parts[i]}
	}
	_, err = w.search(s.open, bound, nil)
	for i := range parts {
		parts[i].Time /= time.Duration(s.codeCache.threads)
	}
	return parts, err
}

// A timedRunner adds what it does to a part.
type timedRunner struct {
	vector.Runner
	part *device.Part
}

func (t timedRunner) Run(in, out []vector.Row, lanes int) {
	began := time.Now()
	t.Runner.Run(in, out, lanes)
	t.part.Time += time.Since(began)
	t.part.Nonces += uint32(lanes)
}
