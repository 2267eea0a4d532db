// Package equihashtest has the checks that every Equihash solver must pass.
package equihashtest

import (
	"bytes"
	"encoding/binary"
	"testing"

	"adit/internal/algo/equihash"
	"adit/internal/algo/vectors"
	"adit/internal/compiler/interp"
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
	return equihash.Mined.Complete(work.Header{Bytes: header}, s).Bytes
}

// ExpectBlock has a solver find a block's solution, and only valid ones, without being shown the nonce in the header.
func ExpectBlock(t *testing.T, s equihash.Solver, block []byte) {
	t.Helper()
	header := append(bytes.Clone(block[:equihash.NonceOffset]), 0xa5, 0xa5, 0xa5, 0xa5)
	found := false
	for _, solution := range Solve(t, s, header, binary.LittleEndian.Uint32(block[equihash.NonceOffset:]), 1) {
		solved := Block(header, solution)
		if err := equihash.Zcash.Verify(interp.Portable, solved); err != nil {
			t.Error(err)
		}
		found = found || bytes.Equal(solved, block)
	}
	if !found {
		t.Error("the block's own solution was not found")
	}
}
