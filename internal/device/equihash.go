package device

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"adit/internal/algo"
	"adit/internal/algo/equihash"
	"adit/internal/algo/vectors"
)

// Solving makes a Searcher of a solver, for an algorithm that Solves. Closing it closes the solver.
func Solving(s equihash.Solver) Searcher { return &solving{solver: s} }

type solving struct {
	solver equihash.Solver
	queue  []Range // unfinished, oldest first
}

func (s *solving) Shape() Shape {
	depth, granule := s.solver.Shape()
	return Shape{Depth: depth, Granule: granule, Solves: true}
}

func (s *solving) Start(r Range) error {
	err := s.solver.Start(r.Header, r.First, r.Count)
	if err == nil {
		s.queue = append(s.queue, r)
	}
	return err
}

func (s *solving) Finish(found []uint32) (Result, error) {
	solutions, err := s.solver.Finish()
	if err != nil {
		return Result{}, err
	}
	r := s.queue[0]
	s.queue = slices.Delete(s.queue, 0, 1)

	result := Result{Hashed: uint32(len(solutions)), Candidates: found}
	seen := map[[32]byte]bool{}
	for _, solution := range solutions {
		hash := algo.HashUnverified(r.header(equihash.NonceOffset, solution.Nonce, solution.Bytes))
		if err := r.checkNonce(solution.Nonce, seen[hash]); err != nil {
			return Result{}, err
		}
		if seen[hash] = true; algo.HashTop(hash) <= r.Limit {
			result.Solutions = append(result.Solutions, solution)
		}
	}
	return result, nil
}

func (s *solving) Close() error { return s.solver.Close() }

// testSolver has the searcher find the solution of a real block, and only valid ones. A fast solver gives up a few
// solutions to save memory, so it has a second block to try.
func testSolver(ctx context.Context, s Searcher, a *algo.Algorithm) error {
	for _, block := range vectors.Blocks(a.Name)[:2] {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if found, err := findsSolution(s, a, block.Header); found || err != nil {
			return err
		}
	}
	return errors.New("missed the solutions of two real blocks")
}

func findsSolution(s Searcher, a *algo.Algorithm, solved []byte) (found bool, err error) {
	own := binary.LittleEndian.Uint32(solved[a.NonceOffset:])
	r := Range{Header: solved[:a.HeaderSize], Limit: math.MaxUint32, First: own, Count: 1}
	r.Header = r.header(a.NonceOffset, ^own, nil) // the range has to say which nonce
	if err := s.Start(r); err != nil {
		return false, err
	}
	result, err := s.Finish(nil)
	if err != nil {
		return false, err
	}
	for nonce, solution := range result.All() {
		if _, err := Rehash(a, r, nonce, solution...); err != nil {
			return false, err
		}
		found = found || bytes.Equal(solution, solved[a.HeaderSize:])
	}
	return found, nil
}
