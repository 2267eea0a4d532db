// Package vector runs a graph on the processor for a batch of nonces at a time: as generated code, or in the interpreter.
package vector

import "adit/internal/compiler/ir"

// Lanes is the most nonces that one Run takes. With fewer, fetching each segment's code would dominate. With more,
// the values that pass between segments would fall out of the cache.
const Lanes = 512

// A Row holds one 32-bit word for each nonce of a batch.
type Row = [Lanes]uint32

// A Program is a compiled graph, which all threads share.
type Program interface {
	// NewRunner makes a runner, which needs a job before it can run.
	NewRunner(scratch *Scratch) (Runner, error)
	// Close frees the code. No runner may be used after it.
	Close()
}

// A Runner runs a program on one thread.
type Runner interface {
	// SetJob takes the graph's uniform inputs and its dataset, if any, and does the work that no nonce affects.
	SetJob(inputs []uint64, dataset *ir.Dataset)
	// Run computes the graph's outputs from its per-nonce inputs, for at least the first lanes of each row. The rows
	// of in and out must not overlap.
	Run(in, out []Row, lanes int)
}
