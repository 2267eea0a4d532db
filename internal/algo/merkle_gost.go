package algo

import (
	"slices"
	"sync"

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
	routines := gostRoutines()
	state := make([]byte, hash.StreebogStateSize)
	for rest := len(message) - hash.StreebogBlockSize; rest >= 0; rest -= hash.StreebogBlockSize {
		state, message = routines.absorb.Interpret(state, message[rest:]), message[:rest]
	}
	return routines.finish[len(message)].Interpret(state, message)
}

type gostSteps struct {
	absorb *family.Routine
	finish [hash.StreebogBlockSize]*family.Routine // by the number of bytes left
}

var gostRoutines = sync.OnceValue(func() *gostSteps {
	const size = hash.StreebogStateSize
	steps := &gostSteps{absorb: family.NewRoutine(size+hash.StreebogBlockSize, func(b *ir.Builder, input []ir.Byte) []ir.Byte {
		return hash.StreebogAbsorb(b, input[:size], input[size:])
	})}
	for left := range steps.finish {
		steps.finish[left] = family.NewRoutine(size+left, func(b *ir.Builder, input []ir.Byte) []ir.Byte {
			return hash.Streebog256(b, hash.StreebogFinish(b, input[:size], input[size:]))
		})
	}
	return steps
})
