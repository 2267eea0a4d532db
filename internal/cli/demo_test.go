package cli

import (
	"bytes"
	"encoding/binary"
	"testing"

	"adit/internal/algo/equihash"
	"adit/internal/algo/family"
	"adit/internal/algo/vectors"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/work"
)

const solutionsPerNonce = 2

// fastSolver counts solutions at a card's rate. No test can find real ones that fast, so it has only the self-test's.
type fastSolver struct {
	*devicetest.Fake
	device.Searcher
	tested bool
}

func (s *fastSolver) Load(a family.Program) (_ device.Searcher, err error) {
	s.Searcher, err = s.Fake.Load(a)
	return s, err
}

func (s *fastSolver) Shape() device.Shape { return device.Shape{Depth: 2, Granule: 8, Solver: true} }

func (s *fastSolver) Finish() (device.Result, error) {
	result, err := s.Searcher.Finish()
	result.Hashed *= solutionsPerNonce
	if !s.tested {
		blocks := vectors.Blocks("equihash")
		block := blocks[len(blocks)-2].Header
		result.Candidates = []work.Candidate{{Nonce: binary.LittleEndian.Uint32(block[equihash.NonceOffset:]), Proof: block[equihash.HeaderSize:]}}
		s.tested = true
	}
	return result, err
}

func TestTheDemoAsksAFastSolverForAFewShares(t *testing.T) {
	t.Parallel()
	card := &fastSolver{Fake: &devicetest.Fake{Rate: 4200 / solutionsPerNonce}}
	check(t, func() ([]device.Device, error) { return []device.Device{card}, nil }, "demo -a equihash --time-limit 2", 0, "Sol/s")

	// The shares that the ranges stand for, and the part of them that a job's end would overtake.
	var shares, stale float64
	mined := card.Ranges[1:] // after the self-test's
	for i, r := range mined {
		due := solutionsPerNonce * float64(r.Count) * float64(r.Limit) / device.NonceSpace
		shares += due
		if next := i + card.Shape().Depth; next < len(mined) && !bytes.Equal(r.Header.Bytes, mined[next].Header.Bytes) {
			stale += due
		}
	}
	if shares < 1 || shares > 10 || stale > 0.5 {
		t.Errorf("%.1f shares are due in 2 s, %.1f of them stale", shares, stale)
	}
}
