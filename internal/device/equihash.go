package device

import (
	"cmp"
	"errors"
	"fmt"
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
	closed bool
}

func (s *solving) Shape() Shape {
	depth, granule := s.solver.Shape()
	return Shape{Depth: depth, Granule: granule, Solver: true}
}

func (s *solving) Start(r Range) error {
	switch {
	case s.closed:
		return errors.New("the solver is closed")
	case len(s.queue) == s.Shape().Depth:
		return fmt.Errorf("%d batches are unfinished already", len(s.queue))
	}
	if err := cmp.Or(equihash.Mined.CheckSize(r.Header.Bytes), Span{First: r.First, Count: uint64(r.Count)}.Check()); err != nil {
		return err
	}
	s.queue = append(s.queue, r)
	return s.solver.Start(r.Header.Bytes, r.First, r.Count)
}

func (s *solving) Finish() (Result, error) {
	if len(s.queue) == 0 {
		return Result{}, errors.New("no batch is unfinished")
	}
	solutions, err := s.solver.Finish()
	if err != nil {
		return Result{}, err
	}
	r := s.queue[0]
	s.queue = slices.Delete(s.queue, 0, 1)

	if err := r.checkCandidates(solutions); err != nil { // before counting, so that a duplicate is not counted
		return Result{}, err
	}
	return Result{Hashed: uint32(len(solutions)), Candidates: slices.DeleteFunc(solutions, func(c work.Candidate) bool {
		return work.HashTop(equihash.HashUnverified(equihash.Mined.Complete(r.Header, c).Bytes)) > r.Limit
	})}, nil
}

func (s *solving) Close() error {
	if s.closed {
		return nil
	}
	s.closed, s.queue = true, nil
	return s.solver.Close()
}
