package cpu

import (
	"adit/internal/ir"
	"adit/internal/x86"
)

// batchLanes is how many nonces go through one run at a time.
const batchLanes = x86.RowLanes

// A row is one 32-bit word of each nonce in a batch.
type row = x86.Row

// A program is a compiled run of stages, which all workers share.
type program interface {
	newRunner(scratch *x86.Scratch) (runner, error)
	Close()
}

// A runner is one worker's copy of a program.
type runner interface {
	// SetJob does the work that does not depend on the nonce.
	SetJob(header []uint64, dataset *ir.Dataset)
	// Run takes the nonce and the digest, and gives the graph's outputs, for at least the first lanes of each row.
	Run(in, out []row, lanes int)
}

func (p Path) compile(graph *ir.Func) (program, error) {
	if p == Interpreter {
		return newInterpreted(graph), nil
	}
	compiled, err := x86.Compile(graph, paths[p].features|x86.Detect()&x86.Zen5)
	return generated{compiled}, err
}

type generated struct{ *x86.Program }

func (g generated) newRunner(scratch *x86.Scratch) (runner, error) { return g.NewRunner(scratch) }
