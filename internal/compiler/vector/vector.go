// Package vector compiles a graph to SIMD code at run time, and runs it on a batch of nonces. It holds all that does
// not depend on the instruction set, which a Target describes. Without one, Interpret runs the graph.
//
// A register holds one value for as many nonces as fit. The steps are:
//
//   - package lower rewrites the graph, and opt.Partition hoists the per-job work out of it;
//   - a selector turns it into a graph of the target's instructions;
//   - that graph is cut into segments, each with one element size;
//   - each segment is scheduled and given registers in several ways, and the target's cost model picks one;
//   - memory is laid out, and the target encodes the instructions.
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
	// SetJob takes the graph's uniform inputs and its dataset, if any, and does the work that no nonce affects. A
	// cell is read in whole chunks, so a dataset's memory must go on to the end of the last chunk that is read.
	SetJob(inputs []uint64, dataset *ir.Dataset)
	// Run computes the graph's outputs from its per-nonce inputs, for at least the first lanes of each row. The rows
	// of in and out must not overlap.
	Run(in, out []Row, lanes int)
}
