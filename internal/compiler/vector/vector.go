// Package batch runs a graph on the processor for a row of nonces at a time: as generated code, or in the interpreter.
package batch

import (
	"adit/internal/compiler/ir"
	"adit/internal/compiler/x86"
)

// Lanes is how many nonces go through one run at a time.
const Lanes = x86.RowLanes

// A Row is one 32-bit word of each nonce in a batch.
type Row = x86.Row

// A Program is a compiled graph, which all threads share.
type Program interface {
	NewRunner(scratch *x86.Scratch) (Runner, error)
	Close()
}

// A Runner is one thread's copy of a program.
type Runner interface {
	// SetJob does the work that does not depend on the nonce.
	SetJob(header []uint64, dataset *ir.Dataset)
	// Run takes the graph's per-nonce inputs and gives its outputs, for at least the first lanes of each row.
	Run(in, out []Row, lanes int)
}

// Generate compiles a graph to vector code.
func Generate(graph *ir.Func, features x86.Features) (Program, error) {
	compiled, err := x86.Compile(graph, features)
	return generated{compiled}, err
}

type generated struct{ *x86.Program }

func (g generated) NewRunner(scratch *x86.Scratch) (Runner, error) {
	return g.Program.NewRunner(scratch)
}
