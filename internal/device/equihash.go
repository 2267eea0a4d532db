package device

import (
	"slices"

	"adit/internal/algo/equihash"
	"adit/internal/work"
)

// Solving makes a Searcher of a new solver, or passes on its error. It reports only the solutions that meet the limit.
func Solving(s equihash.Solver, err error) (Searcher, error) {
	if err != nil {
		return nil, err
	}
	return &solving{solver: s}, nil
}

type solving struct {
	solver equihash.Solver
	queue  []Range // unfinished, oldest first
}

func (s *solving) Shape() Shape {
	depth, granule := s.solver.Shape()
	return Shape{Depth: depth, Granule: granule}
}

func (s *solving) Start(r Range) error {
	err := s.solver.Start(r.Header.Bytes, r.First, r.Count)
	if err == nil {
		s.queue = append(s.queue, r)
	}
	return err
}

func (s *solving) Finish() (Result, error) {
	solutions, err := s.solver.Finish()
	if err != nil {
		return Result{}, err
	}
	r := s.queue[0]
	s.queue = slices.Delete(s.queue, 0, 1)

	if err := r.checkCandidates(solutions); err != nil { // or one that came twice would count twice
		return Result{}, err
	}
	return Result{uint32(len(solutions)), slices.DeleteFunc(solutions, func(c work.Candidate) bool {
		return work.HashTop(equihash.HashUnverified(equihash.Mined.Complete(r.Header, c).Bytes)) > r.Limit
	})}, nil
}

func (s *solving) Close() error { return s.solver.Close() }
