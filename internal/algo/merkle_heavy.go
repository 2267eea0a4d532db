package algo

import (
	stdsha256 "crypto/sha256"
	"slices"

	"adit/internal/algo/family"
	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

var (
	heftySum     = anyLength(hash.HEFTY1Blockwise)
	sampledSums  = []func([]byte) []byte{anyLength(hash.Keccak512Blockwise), anyLength(hash.Groestl512Blockwise), anyLength(hash.BLAKE512Blockwise)}
	interleaving = family.NewRoutine(4*(sampleTo-sampleFrom), interleave)
)

// heavySum is the heavy hash of a message of any length.
func heavySum(message []byte) [32]byte {
	message = slices.Concat(message, heftySum(message))
	first := stdsha256.Sum256(message)
	samples := [][]byte{first[sampleFrom:sampleTo]}
	for _, sum := range sampledSums {
		samples = append(samples, sum(message)[sampleFrom:sampleTo])
	}
	return [32]byte(interleaving.Interpret(samples...))
}

// anyLength interprets a hash block by block.
func anyLength(h hash.Blockwise) func(message []byte) []byte {
	start := family.NewRoutine(0, func(b *ir.Builder, _ []ir.Byte) []ir.Byte { return h.Start(b) })
	absorb := family.NewRoutine(h.StateSize+h.PieceSize(), func(b *ir.Builder, input []ir.Byte) []ir.Byte {
		return h.Absorb(b, input[:h.StateSize], input[h.StateSize:])
	})
	finish := family.NewRoutine(h.StateSize, h.Finish)
	return func(message []byte) []byte {
		state := start.Interpret()
		for _, piece := range h.Pieces(message) {
			state = absorb.Interpret(state, piece)
		}
		return finish.Interpret(state)
	}
}
