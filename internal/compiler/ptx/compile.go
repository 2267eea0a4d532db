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
	// FastDoubles is set if it multiplies 64-bit floats as fast as it adds words.
	FastDoubles bool
	// CoScheduled is set for all the kernels of a chain in which one LowOccupancy: see Profile.
	CoScheduled bool
	// LongHash, if set, is the instructions from which a kernel is resumable, so that a short hash can test that.
	LongHash int
}

// Check refuses a card that lacks dp4a, which makes every table address.
func (t Target) Check() error {
	if t.SM < 61 {
		return fmt.Errorf("compute capability %d.%d is too old: 6.1 is the first that works", t.SM/10, t.SM%10)
	}
	return nil
}

// An Exit says what a kernel does with its graph's outputs.
type Exit struct {
	// Arms is how many queues the digest may go to. With more than one, the last output chooses. With one, each record
	// keeps its number, so the queue may lie in the memory of the source.
	// With none, the one output is the top word of the hash, and the nonce is queued if that meets the limit.
	Arms int
}

// Compile turns a graph with the inputs and outputs of algo.Algorithm.Graph into a kernel.
func Compile(f *ir.Func, exit Exit, t Target) (*Kernel, error) {
	l, lanes := &lowering{Target: t}, 1
	if f.Spread() {
		lanes = ir.RowLength
	}
	if f = l.lower(f); l.err != nil {
		return nil, l.err
	}
	job, body := opt.Partition(f)
	return writeKernel(&Kernel{Tables: l.image.Words, Lanes: lanes, job: job}, body, exit, t)
}
