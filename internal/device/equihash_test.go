package device_test

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/algo/equihash"
	"adit/internal/algo/vectors"
	"adit/internal/device"
	"adit/internal/work"
)

// scriptedSolver answers each batch at once.
type scriptedSolver struct {
	solve  func(first uint32) []work.Candidate
	first  uint32
	counts []uint32
	closes int
}

func (s *scriptedSolver) Shape() (int, uint32)              { return 1, 1 }
func (s *scriptedSolver) Finish() ([]work.Candidate, error) { return s.solve(s.first), nil }
func (s *scriptedSolver) Close() error                      { s.closes++; return nil }

func (s *scriptedSolver) Start(_ []byte, first, count uint32) error {
	s.first, s.counts = first, append(s.counts, count)
	return nil
}

func solving(solver *scriptedSolver) device.Searcher {
	s, _ := device.Solving(solver, nil)
	return s
}

func solutionOf(block vectors.Block) work.Candidate {
	return work.Candidate{Nonce: binary.LittleEndian.Uint32(block.Header[equihash.NonceOffset:]), Proof: block.Header[equihash.HeaderSize:]}
}

func TestASolverMustFindARealBlock(t *testing.T) {
	blocks := vectors.Blocks("equihash")
	first, second := solutionOf(blocks[len(blocks)-2]), solutionOf(blocks[len(blocks)-1])
	wrong := work.Candidate{Nonce: first.Nonce, Proof: second.Proof}
	for _, c := range []struct {
		batches [2][]work.Candidate
		want    string
	}{
		{[2][]work.Candidate{{first}}, ""},
		{[2][]work.Candidate{nil, {second}}, ""},
		{[2][]work.Candidate{}, "self-test failed: missed the solutions of two real blocks"},
		{[2][]work.Candidate{{first, wrong}}, "does not validate on CPU"},
		{[2][]work.Candidate{{first, first}}, "was reported twice"},
		{[2][]work.Candidate{{{Nonce: first.Nonce + 1, Proof: first.Proof}}}, "outside its range"},
	} {
		solver := &scriptedSolver{}
		solver.solve = func(uint32) []work.Candidate { return c.batches[len(solver.counts)-1] }
		err := device.SelfTest(t.Context(), solving(solver), equihash.Mined, 0)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestASolverCountsAllSolutionsAndReportsThoseUnderTheLimit(t *testing.T) {
	blocks := vectors.Blocks("equihash")
	good := solutionOf(blocks[3])
	both := []work.Candidate{{Nonce: good.Nonce, Proof: solutionOf(blocks[1]).Proof}, good}
	s := solving(&scriptedSolver{solve: func(uint32) []work.Candidate { return slices.Clone(both) }})
	for limit, want := range map[uint32]int{math.MaxUint32: 2, work.HashTop(blocks[3].Hash): 1, work.HashTop(blocks[3].Hash) - 1: 0} {
		if err := s.Start(device.Range{Header: work.Header{Bytes: blocks[3].Header[:equihash.HeaderSize]}, Limit: limit, First: good.Nonce, Count: 1}); err != nil {
			t.Fatal(err)
		}
		if result, err := s.Finish(); err != nil || result.Hashed != 2 || len(result.Candidates) != want {
			t.Errorf("limit %#x: %d of %d solutions, %v", limit, len(result.Candidates), result.Hashed, err)
		}
	}
}

func TestMisuseNeverReachesASolver(t *testing.T) {
	solver := &scriptedSolver{}
	s, header := solving(solver), equihash.Mined.Sample()
	refused := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	_, err := s.Finish()
	refused(err, "no batch is unfinished")
	refused(s.Start(device.Range{Header: work.Header{Bytes: header.Bytes[1:]}, Count: 1}), "140 bytes, not 139")
	refused(s.Start(device.Range{Header: header, First: math.MaxUint32, Count: 2}), "past the last nonce")
	r := device.Range{Header: header, Count: 1}
	if err := s.Start(r); err != nil {
		t.Fatal(err)
	}
	refused(s.Start(r), "unfinished already")
	if err := errors.Join(s.Close(), s.Close()); err != nil {
		t.Error(err)
	}
	refused(s.Start(r), "closed")
	if len(solver.counts) != 1 || solver.closes != 1 {
		t.Errorf("the solver got %d batches, and was closed %d times", len(solver.counts), solver.closes)
	}
}

func TestASolverIgnoresTheIntensity(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		solver := &scriptedSolver{}
		solver.solve = func(uint32) []work.Candidate {
			time.Sleep(time.Duration(solver.counts[len(solver.counts)-1]) * time.Millisecond)
			return nil
		}
		_, err := device.Bench(t.Context(), solving(solver), equihash.Mined, equihash.Mined.Sample(), time.Second, 1<<31)
		if longest := slices.Max(solver.counts); err != nil || solver.counts[0] != 1 || longest > 25 {
			t.Errorf("the first batch took %d ms, and the longest %d: %v", solver.counts[0], longest, err)
		}
	})
}
