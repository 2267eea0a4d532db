package equihash

import "adit/internal/batch"

// What the tests need, which live outside the package so that they can import equihashtest.
var (
	Decode = Zcash.decode
	Encode = Zcash.encode
)

func NewInterpretedSolver(threads int) (Solver, error) {
	return newCPUSolver(threads, batch.Interpret(Zcash.Graph()))
}
