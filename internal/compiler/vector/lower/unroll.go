package lower

import (
	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// unrollLimit is the most operations, over all trips, in a loop that is unrolled. Unrolling saves moving the state, and
// lets the code share a segment with its neighbours.
const unrollLimit = 1300

// unroll unrolls the inner loops that are short, or that mix element sizes.
func unroll(f *ir.Func) *ir.Func {
	return rewriteLoops(f, (*opt.Rewriter).Copy, func(e *opt.Emitter, l ir.Loop) []ir.Value {
		operations, sizes := survey(l.Body)
		if IsOuterLoop(l.Body) || isByteLayer(l.Body) || len(sizes) == 1 && operations*l.Trips > unrollLimit {
			return e.EmitLoop(l)
		}
		return e.Unroll(l)
	})
}

// survey counts the operations of a body, and lists the sizes of the values that it computes or carries.
func survey(body *ir.Func) (operations int, sizes map[int]bool) {
	sizes = map[int]bool{}
	for v, n := range body.Nodes {
		switch {
		case n.Op == ir.OpConst || n.Op == ir.OpInput && body.Uniform(ir.Value(v)) || regroups(n.Op) || n.Type == ir.TypeScratch:
		case n.Op == ir.OpLinear:
			sizes[1], sizes[n.Type.Size()] = true, true
		default:
			sizes[n.Type.Size()] = true
			operations++
		}
	}
	return operations, sizes
}

func regroups(op ir.Op) bool { return op == ir.OpExtract || op == ir.OpConcat }

// rewriteLoops is opt.RewriteLoops for per-nonce loops. It copies the others.
func rewriteLoops(f *ir.Func, rule opt.Rule, loop func(e *opt.Emitter, l ir.Loop) []ir.Value) *ir.Func {
	return opt.RewriteLoops(f, rule, func(r *opt.Rewriter, _ ir.Value, n ir.Node) []ir.Value {
		if n.Class != ir.PerNonce {
			return r.EmitLoop(n.Loop())
		}
		return loop(r.Emitter, n.Loop())
	})
}
