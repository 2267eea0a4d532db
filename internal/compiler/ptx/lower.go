package ptx

import (
	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
	"cmp"
)

// A lowering runs the passes that turn a graph into operations that the target has.
type lowering struct {
	Target
	partial bool // the graph is being profiled as one part of a longer kernel
	halved  int  // how many pairs of each matrix's columns use half tables

	// The late passes fill these in.
	layers []layer
	tables *tableLayout
	image  *ir.Table // of shared memory
	err    error
}

func (l *lowering) earlyPasses() []opt.Pass {
	return []opt.Pass{
		// Every pass also simplifies. That makes the constant the second operand of a product, as "residues" needs.
		{Name: "merge S-boxes", Run: mergeSBoxes},
		{Name: "residues", Run: lowerResidues},
		// Before narrowing, while a scratch element is still one value.
		{Name: "xor in place", Run: l.xorInPlace},
		// Before loops are shaped, so that peeling is judged by 32-bit work.
		{Name: "narrow", Run: narrow},
		{Name: "pipeline fetches", Run: l.pipelineFetches},
		{Name: "shape loops", Run: l.shapeLoops},
		// Before lookups: it can make a byte uniform.
		{Name: "reassociate", Run: opt.Reassociate},
	}
}

// latePasses depend on how the tables are stored.
func (l *lowering) latePasses() []opt.Pass {
	return []opt.Pass{
		// After peeling, which leaves some columns with fewer terms.
		{Name: "lookups", Run: l.lowerLookups},
		{Name: "permutes", Run: lowerPermutes},
		// The last three passes may have left uniform work in a loop.
		{Name: "hoist", Run: hoist},
		// Last, as no other pass sees through it.
		{Name: "fuse logic", Run: opt.FuseLogic},
	}
}

// lower runs the passes. If lookups bound the kernel, it retries the late ones with more and more half tables.
func (l *lowering) lower(f *ir.Func) *ir.Func {
	// Arithmetic that waits for lookups does not fill its pipe.
	const aluPenalty = 1.2
	slots := func(f *ir.Func) (arithmetic, lookups float64) {
		sum := total(l.usagesOf(f))
		return aluPenalty * float64(sum.arithmetic()), float64(sum.lookups)
	}
	f = opt.Run(f, l.earlyPasses())
	l.halved = l.Tuning.HalfTables
	best := opt.Run(f, l.latePasses())
	for halved := 1; halved <= 2 && l.err == nil && !l.partial && l.Tuning.HalfTables == 0; halved++ {
		arithmetic, lookups := slots(best)
		if lookups <= arithmetic {
			break
		}
		trial := &lowering{Target: l.Target, halved: halved}
		if g := opt.Run(f, trial.latePasses()); trial.err == nil && !trial.tables.conflicts && max(slots(g)) < lookups {
			*l, best = *trial, g
		}
	}
	return best
}

// shapeLoops unrolls as far as the instruction cache allows. A long kernel, or one that waits for lookups anyway, gains
// more from small code than it loses to loop overhead.
func (l *lowering) shapeLoops(f *ir.Func) *ir.Func {
	const whole, short = 8500, 10_000 // in the units of opt.Cost
	policy := opt.LoopPolicy{Body: 200, Peel: 0.15}
	switch cost := opt.Cost(f); {
	case headWords(f) > 0 && !l.Tuning.Unpipelined: // unrolling would undo pipelineFetches
		policy = opt.LoopPolicy{Peel: 1}
	case l.MemoryBound: // a few trips of a short loop put enough reads in flight, and more would need too many registers
		policy.Body = 300
	case f.Spread(): // a round is so short that loop overhead would show
		policy.Unroll = 1200
	case len(f.Memories()) > 0: // its warps are not synchronized, so the code must fit the innermost cache
		policy.Body, policy.Unroll = 150, 400
	case l.CoScheduled: // it shares the innermost cache with another kernel
		policy.Body = 150
	case l.rotatesInFP64(f): // with more than two rounds of CubeHash in a trip, ptxas copies registers
		policy.Body = 190
	case l.partial || cost > short || len(layersOf(f)) > 0:
	case cost > whole:
		policy.Body = 600
	default:
		policy.Unroll = whole
	}
	policy.Body, policy.Unroll = l.Tuning.unrolled(policy.Body), l.Tuning.unrolled(policy.Unroll)
	return opt.ShapeLoops(f, policy)
}

func (l *lowering) lowerLookups(f *ir.Func) *ir.Func {
	if l.halved > 0 {
		f = halveTables(f, l.halved)
	}
	l.layers = layersOf(f)
	budget := min(l.SharedBytes, cmp.Or(l.Tuning.TableBytes, l.SharedBytes))
	if len(f.Memories()) > 0 {
		budget = pageBytes // so that several of its small blocks fit on a multiprocessor
	}
	l.tables, l.err = layOutTables(l.layers, budget)
	if l.err != nil {
		return f
	}
	l.image = l.tables.image()
	if len(l.layers) == 0 {
		return f
	}
	return l.tables.lowerLookups(f, l.image, l.SlowDot)
}

func hoist(f *ir.Func) *ir.Func {
	if !contains(f, func(in *ir.Func, n *ir.Node) bool { return in != f && n.Class < ir.PerNonce && len(n.Args) > 0 }) {
		return f
	}
	return opt.ShapeLoops(f, opt.LoopPolicy{Peel: 1})
}

// contains searches a graph and its loops, so that a pass with nothing to do can save start-up time.
func contains(f *ir.Func, match func(in *ir.Func, n *ir.Node) bool) bool {
	for _, part := range f.WithBodies() {
		for i := range part.Nodes {
			if match(part, &part.Nodes[i]) {
				return true
			}
		}
	}
	return false
}
