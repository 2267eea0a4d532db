// Package lower holds the passes that bring a graph close to vector code, in which a register holds one value of many
// nonces.
package lower

import (
	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// A Target says which operations are single instructions.
type Target struct {
	Logic3   bool // any function of three bits
	MapBytes bool // any linear map of a byte

	LeadingZeros, OnesCount bool

	// LogicCosts, if set, has logic fused without Logic3, into the functions that are cheaper than their gates.
	LogicCosts *opt.LogicCosts
}

// Passes lists the passes in order. After them no OpLinear depends on the nonce, and each inner loop has one element
// size.
func Passes(t Target) []opt.Pass {
	passes := []opt.Pass{
		// Before the passes that weigh a loop by its operations. Like every pass, it also simplifies.
		{Name: "expand counts", Run: t.expandCounts},
		// Before shaping, which then hoists the uniform work out of what this unrolls.
		{Name: "flatten", Run: flatten},
		{Name: "shape loops", Run: func(f *ir.Func) *ir.Func { return opt.ShapeLoops(f, loopPolicy) }},
		// Uniform terms are gathered while they are still whole words.
		{Name: "reassociate", Run: opt.Reassociate},
		// What is unrolled is then sliced and factored with the straight code around it.
		{Name: "unroll", Run: unroll},
		{Name: "slice bytes", Run: t.sliceBytes},
	}
	if t.Logic3 || t.LogicCosts != nil {
		passes = append(passes, opt.Pass{Name: "fuse logic", Run: t.LogicCosts.Fuse})
	}
	// Last, because it needs the depth of what will really run.
	return append(passes, opt.Pass{Name: "balance sums", Run: balanceSums})
}

var loopPolicy = opt.LoopPolicy{Unroll: 400, Body: 300, Peel: 0.2, Job: 5000}
