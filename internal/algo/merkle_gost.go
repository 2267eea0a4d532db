package algo

import (
	"slices"

	"adit/internal/algo/family"
	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

// gostRoot is GOSTcoin's consensus rule, odd as it looks: each level hashes the root so far joined to itself, so
// only the number of branches counts.
func gostRoot(coinbase []byte, branches [][32]byte) [32]byte {
	root := gostSum(coinbase)
	for range branches {
		root = gostSum(slices.Concat(root, root))
	}
	return [32]byte(root)
}

// gostSum is Streebog-256 of Streebog-512. It goes block by block, so a few graphs serve messages of any length.
func gostSum(message []byte) []byte {
	state := make([]byte, gostState)
	for rest := len(message) - hash.StreebogBlockSize; rest >= 0; rest -= hash.StreebogBlockSize {
		state, message = gostAbsorb.Interpret(state, message[rest:]), message[:rest]
	}
	return gostFinish.Get(len(message), func() *family.Routine {
		return family.NewRoutine(gostState+len(message), func(b *ir.Builder, input []ir.Byte) []ir.Byte {
			return hash.Streebog256(b, hash.StreebogFinish(b, input[:gostState], input[gostState:]))
		})
	}).Interpret(state, message)
}

const gostState = hash.StreebogStateSize

var (
	gostAbsorb = family.NewRoutine(gostState+hash.StreebogBlockSize, func(b *ir.Builder, input []ir.Byte) []ir.Byte {
		return hash.StreebogAbsorb(b, input[:gostState], input[gostState:])
	})
	gostFinish family.Cache[int, *family.Routine] // by the number of bytes left
)
