// Package ptx compiles a graph to a PTX kernel that hashes a range of nonces, or a queue of digests.
package ptx

import (
	"fmt"

	"adit/internal/ir"
	"adit/internal/ir/opt"
)

// A Target is the card that a kernel is for.
type Target struct {
	SM          int // compute capability: 86 for 8.6
	SharedBytes int // what one block may use
}

// OldestSM is the first compute capability with dp4a, which makes every table address.
const OldestSM = 61

// An Exit says what a kernel does with its graph's outputs.
type Exit struct {
	// Arms is how many queues the digest may go to. With more than one, the last output chooses.
	// With none, the one output is the top word of the hash, and the nonce is queued if that meets the limit.
	Arms int
}

// A lowering takes one graph down to the instructions of a target.
type lowering struct {
	Target
	partial bool // the graph stands for a part of a longer kernel

	image  *ir.Table // of shared memory, once the passes have run
	layers []layer
	err    error
}

func (l *lowering) passes() []opt.Pass {
	return []opt.Pass{
		// Simplifying also puts the constant second in a product of residues, as the next pass needs.
		{Name: "merge S-boxes", Run: mergeSBoxes},
		{Name: "residues", Run: lowerResidues},
		// Before loops are shaped, so that peeling is judged by 32-bit work.
		{Name: "narrow", Run: narrow},
		{Name: "shape loops", Run: l.shapeLoops},
		// Before lookups: it can make a byte uniform.
		{Name: "reassociate", Run: opt.Reassociate},
		// After peeling, which leaves some columns with fewer terms.
		{Name: "lookups", Run: l.lowerLookups},
		{Name: "permutes", Run: lowerPermutes},
		// The last three passes may have left uniform work in a loop.
		{Name: "hoist", Run: func(f *ir.Func) *ir.Func { return opt.ShapeLoops(f, opt.LoopPolicy{Peel: 1}) }},
		// Last, as no other pass sees through it.
		{Name: "fuse logic", Run: opt.FuseLogic},
	}
}

// shapeLoops unrolls as far as the instruction cache allows. A long kernel, or one that waits for lookups anyway,
// gains more from being small than it loses to its loops' counters.
func (l *lowering) shapeLoops(f *ir.Func) *ir.Func {
	const whole, short = 7500, 10_000 // in the units of opt.Cost
	policy := opt.LoopPolicy{Body: 200, Peel: 0.15}
	switch cost := opt.Cost(f); {
	case len(f.Memories()) > 0: // its warps run free, so they have only the nearest cache
		policy.Body, policy.Unroll = 150, 400
	case l.partial || cost > short || len(layersOf(f)) > 0:
	case cost > whole:
		policy.Body = 600
	default:
		policy.Unroll = whole
	}
	return opt.ShapeLoops(f, policy)
}

func (l *lowering) lowerLookups(f *ir.Func) *ir.Func {
	l.layers = layersOf(f)
	tables, err := layOut(l.layers, l.SharedBytes)
	if l.err = err; err != nil {
		return f
	}
	l.image = tables.image()
	return tables.lowerLookups(f, l.image)
}

// Compile turns a graph with the inputs and outputs of algo.Algorithm.Graph into a kernel.
func Compile(f *ir.Func, exit Exit, t Target) (*Kernel, error) {
	if t.SM < OldestSM {
		return nil, fmt.Errorf("compute capability %d.%d is too old: 6.1 is the first that works", t.SM/10, t.SM%10)
	}
	l, lanes := &lowering{Target: t}, 1
	if f.Spread() {
		lanes = ir.RowLength
	}
	if f = opt.Run(f, l.passes()); l.err != nil {
		return nil, l.err
	}
	job, body := opt.Partition(f)
	return writeKernel(&Kernel{Tables: l.image.Words, Lanes: lanes, job: job}, body, exit, t)
}
