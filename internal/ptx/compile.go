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
	Tuning      Tuning
}

// Tuning overrides.
type Tuning struct {
	Loops   opt.LoopPolicy
	Threads int
	Rot     int
	Carry   int
	Sync    int
	Cuts    int
	Blocks  int
}

// NewTarget is the target for a card.
func NewTarget(sm, sharedBytes int) Target {
	return Target{sm, sharedBytes, Tuning{Loops: opt.LoopPolicy{Unroll: 0, Body: 200, Peel: 0.15}, Rot: 3, Carry: 1, Sync: 2}}
}

// OldestSM is the first compute capability with dp4a, which makes every table address.
const OldestSM = 61

// An Exit says what a kernel does with its graph's outputs.
type Exit struct {
	// Arms is how many queues the digest may go to. With more than one, the last output chooses.
	// With none, the one output is the top word of the hash, and the nonce is queued if that meets the limit.
	Arms int
}

// passes lists the lowering of f. The plan for its tables is complete once they have run.
func (t Target) passes(tables **layout, failure *error) []opt.Pass {
	return []opt.Pass{
		// Products of residues have their constant second from here on.
		{Name: "simplify", Run: opt.Simplify},
		{Name: "residues", Run: lowerResidues},
		// Before loops are shaped, so that peeling is judged by 32-bit work.
		{Name: "narrow", Run: narrow},
		{Name: "shape loops", Run: func(f *ir.Func) *ir.Func {
			if opt.Cost(f) < 4000 {
				return opt.ShapeLoops(f, opt.LoopPolicy{Unroll: 1 << 20})
			}
			return opt.ShapeLoops(f, t.Tuning.Loops)
		}},
		// Before lookups: it can make a byte uniform.
		{Name: "reassociate", Run: opt.Reassociate},
		// After peeling, which leaves some columns with fewer terms.
		{Name: "lookups", Run: func(f *ir.Func) *ir.Func {
			if *tables, *failure = planTables(f, t.SharedBytes); *failure != nil {
				return f
			}
			return (*tables).lowerLookups(f)
		}},
		{Name: "permutes", Run: lowerPermutes},
		// Last, as no other pass sees through it.
		{Name: "fuse logic", Run: opt.FuseLogic},
	}
}

// Compile turns a graph with the inputs and outputs of algo.Algorithm.Graph into a kernel.
func Compile(f *ir.Func, exit Exit, t Target) (*Kernel, error) {
	if t.SM < OldestSM {
		return nil, fmt.Errorf("compute capability %d.%d is too old: 6.1 is the first that works", t.SM/10, t.SM%10)
	}
	var tables *layout
	var err error
	if f = opt.Run(f, t.passes(&tables, &err)); err != nil {
		return nil, err
	}
	job, body := opt.Partition(f)
	return writeKernel(job, body, tables.image.Words, exit, t)
}
