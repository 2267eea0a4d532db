// Package ptx compiles a graph to a PTX kernel that hashes a range of nonces, or a queue of digests.
package ptx

import (
	"fmt"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// A Target is the card that a kernel is for.
type Target struct {
	SM          int // compute capability: 86 for 8.6
	SharedBytes int // what one block may use
	Speeds
	Tuning Tuning
	// CoScheduled is set for all the kernels of a chain if one of them has Profile.LowOccupancy.
	CoScheduled bool
	// MemoryBound is set for a kernel that waits for a dataset in global memory. It gets many warps that never synchronize.
	MemoryBound bool
	// LongHash overrides the instruction count from which a kernel is resumable, so that tests can use a short hash.
	LongHash int
}

// Check refuses a card that lacks dot products, which compute every table address.
func (t Target) Check() error {
	if t.SM < 61 {
		return fmt.Errorf("compute capability %d.%d is too old: 6.1 is the first that works", t.SM/10, t.SM%10)
	}
	return nil
}

// An Exit says what a kernel does with its graph's outputs.
type Exit struct {
	// Arms is how many queues the digest may go to. With several, the last output selects one. With one, each record keeps
	// its index, so the output queue may overwrite the input queue. With none, the only output is the top word of the hash,
	// and the nonce is queued if that meets the limit.
	Arms int
	// Entry is set for a dataset's generator, which queues nothing. Its outputs become the entry that the nonce numbers, in
	// the dataset at Arguments.Scratch.
	Entry bool
}

// Compile turns a graph with the inputs and outputs of algo.Algorithm.Graph into a kernel.
func Compile(f *ir.Func, exit Exit, t Target) (*Kernel, error) {
	l, lanes := &lowering{Target: t}, 1
	if f.Spread() {
		lanes = ir.RowLength
	}
	f = l.lower(f)
	if l.err != nil {
		return nil, l.err
	}
	job, body := opt.Partition(f)
	return writeKernel(&Kernel{Tables: l.image.Words, Lanes: lanes, job: job}, body, exit, t)
}
