package ptx

import (
	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// A lowering takes one graph down to the instructions of a target.
type lowering struct {
	Target
	partial bool // the graph stands for a part of a longer kernel
	halved  int  // pairs of a matrix's columns that are looked up by halves

	// The late passes fill these in.
	layers []layer
	tables *layout
	image  *ir.Table // of shared memory
	err    error
}

func (l *lowering) earlyPasses() []opt.Pass {
	return []opt.Pass{
		// Like any pass it simplifies, which puts the constant second in a product of residues, as the next one needs.
		{Name: "merge S-boxes", Run: mergeSBoxes},
		{Name: "residues", Run: lowerResidues},
		// While an element is still one value.
		{Name: "xor in place", Run: l.xorInPlace},
		// Before loops are shaped, so that peeling is judged by 32-bit work.
		{Name: "narrow", Run: narrow},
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

// lower runs the passes. If lookups are the bound, it tries the late ones with more and more tables halved.
func (l *lowering) lower(f *ir.Func) *ir.Func {
	// Arithmetic that waits for lookups does not fill its pipe.
	const aluPenalty = 1.2
	slots := func(f *ir.Func) (arithmetic, lookups float64) {
		sum := total(l.loadsOf(f))
		return aluPenalty * float64(sum.arithmetic()), float64(sum.lookups)
	}
	f = opt.Run(f, l.earlyPasses())
	best := opt.Run(f, l.latePasses())
	for halved := 1; halved <= 2 && l.err == nil && !l.partial; halved++ {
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

// shapeLoops unrolls as far as the instruction cache allows. A long kernel, or one that waits for lookups anyway,
// gains more from being small than it loses to its loops' counters.
func (l *lowering) shapeLoops(f *ir.Func) *ir.Func {
	const whole, short = 8500, 10_000 // in the units of opt.Cost
	policy := opt.LoopPolicy{Body: 200, Peel: 0.15}
	switch cost := opt.Cost(f); {
	case f.Spread(): // a round is so short that a loop would show
		policy.Unroll = 1200
	case len(f.Memories()) > 0: // its warps run free, so they have only the nearest cache
		policy.Body, policy.Unroll = 150, 400
	case l.CoScheduled: // it shares the nearest cache with another kernel
		policy.Body = 150
	case l.rotatesByDoubles(f): // with more than two rounds of CubeHash in a trip, ptxas copies registers
		policy.Body = 190
	case l.partial || cost > short || len(layersOf(f)) > 0:
	case cost > whole:
		policy.Body = 600
	default:
		policy.Unroll = whole
	}
	return opt.ShapeLoops(f, policy)
}

func (l *lowering) lowerLookups(f *ir.Func) *ir.Func {
	if l.halved > 0 {
		f = halveTables(f, l.halved)
	}
	l.layers = layersOf(f)
	budget := l.SharedBytes
	if len(f.Memories()) > 0 {
		budget = pageBytes // so that several of its small blocks fit on a multiprocessor
	}
	if l.tables, l.err = layOut(l.layers, budget); l.err != nil {
		return f
	}
	if l.image = l.tables.image(); len(l.layers) == 0 {
		return f
	}
	return l.tables.lowerLookups(f, l.image)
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
