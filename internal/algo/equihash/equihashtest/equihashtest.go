// Package equihashtest has the checks that every Equihash solver must pass.
package equihashtest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"testing"

	"adit/internal/algo/equihash"
	"adit/internal/algo/vectors"
	"adit/internal/work"
)

// Blocks lists headers from main nets, each with its solution, by coin.
func Blocks() map[string][]byte {
	blocks := map[string][]byte{}
	for _, block := range vectors.Blocks("equihash") {
		blocks[block.Coin] = block.Header
	}
	return blocks
}

// Solve runs one batch.
func Solve(t testing.TB, s equihash.Solver, header []byte, first, count uint32) []work.Candidate {
	t.Helper()
	if err := s.Start(header, first, count); err != nil {
		t.Fatal(err)
	}
	solutions, err := s.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return solutions
}

// Block joins a header and a solution.
func Block(header []byte, s work.Candidate) []byte {
	return append(binary.LittleEndian.AppendUint32(bytes.Clone(header[:equihash.NonceOffset]), s.Nonce), s.Proof...)
}

// ExpectBlock has a solver find a block's solution, and only valid ones, without being shown the nonce in the header.
func ExpectBlock(t *testing.T, s equihash.Solver, block []byte) {
	t.Helper()
	header := append(bytes.Clone(block[:equihash.NonceOffset]), 0xa5, 0xa5, 0xa5, 0xa5)
	found := false
	for _, solution := range Solve(t, s, header, binary.LittleEndian.Uint32(block[equihash.NonceOffset:]), 1) {
		solved := Block(header, solution)
		if err := equihash.Verify(solved); err != nil {
			t.Error(err)
		}
		found = found || bytes.Equal(solved, block)
	}
	if !found {
		t.Error("the block's own solution was not found")
	}
}

// ExpectMisuseRefused calls an idle solver in each way that the contract rules out, and then closes it.
func ExpectMisuseRefused(t *testing.T, s equihash.Solver) {
	t.Helper()
	header := make([]byte, equihash.HeaderSize)
	if _, err := s.Finish(); !errors.Is(err, equihash.ErrIdle) {
		t.Errorf("finishing nothing: %v", err)
	}
	if s.Start(header[1:], 0, 1) == nil {
		t.Error("a short header was taken")
	}
	if s.Start(header, 1<<32-1, 2) == nil {
		t.Error("nonces past the last were taken")
	}
	if solutions := Solve(t, s, header, 0, 0); len(solutions) > 0 {
		t.Error("an empty batch has solutions")
	}
	depth, _ := s.Shape()
	for i := range depth + 1 {
		if err := s.Start(header, 0, 1); (err == nil) != (i < depth) {
			t.Errorf("batch %d at a depth of %d: %v", i+1, depth, err)
		}
	}
	if err := errors.Join(s.Close(), s.Close()); err != nil {
		t.Error(err)
	}
	if s.Start(header, 0, 1) == nil {
		t.Error("a closed solver took a batch")
	}
}
