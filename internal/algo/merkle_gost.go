package algo

import (
	"slices"
	"sync"

	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

// gostRoot is GOSTcoin's consensus rule, odd as it looks: each level hashes the root so far joined to itself, so
// only the number of branches counts.
func gostRoot(coinbase []byte, branches int) [32]byte {
	root := gostSum(coinbase)
	for range branches {
		root = gostSum(slices.Concat(root, root))
	}
	return [32]byte(root)
}

// gostSum is Streebog-256 of Streebog-512. It goes block by block, so a few graphs serve messages of any length.
func gostSum(message []byte) []byte {
	programs := gostPrograms()
	state := make([]byte, hash.StreebogStateSize)
	for rest := len(message) - hash.StreebogBlockSize; rest >= 0; rest -= hash.StreebogBlockSize {
		state, message = programs.absorb.run(state, message[rest:]), message[:rest]
	}
	return programs.finish[len(message)].run(state, message)
}

type gostSteps struct {
	absorb *program
	finish [hash.StreebogBlockSize]*program // by the number of bytes left
}

var gostPrograms = sync.OnceValue(func() *gostSteps {
	const size = hash.StreebogStateSize
	steps := &gostSteps{absorb: newProgram(size+hash.StreebogBlockSize, func(b *ir.Builder, input []ir.Byte) []ir.Byte {
		return hash.StreebogAbsorb(b, input[:size], input[size:])
	})}
	for left := range steps.finish {
		steps.finish[left] = newProgram(size+left, func(b *ir.Builder, input []ir.Byte) []ir.Byte {
			return hash.Streebog256(b, hash.StreebogFinish(b, input[:size], input[size:]))
		})
	}
	return steps
})
