package lower

import (
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// unrollLimit is the most operations that a loop of words may have in all and still be unrolled, which saves moving
// its state and lets it share a segment with its neighbours.
const unrollLimit = 1300

// unroll turns short loops into straight code, and also plain ones that work on values of several sizes.
func unroll(f *ir.Func) *ir.Func {
	return rewriteLoops(f, (*opt.Rewriter).Copy, func(e *opt.Emitter, l ir.Loop) []ir.Value {
		operations, sizes := survey(l.Body)
		if IsOuterLoop(l.Body) || isByteLayer(l.Body) || len(sizes) == 1 && operations*l.Trips > unrollLimit {
			return emitLoop(e, l)
		}
		return emitTrips(e, l)
	})
}

// emitTrips emits a loop as straight code.
func emitTrips(e *opt.Emitter, l ir.Loop) []ir.Value {
	state := l.State
	for trip := range l.Trips {
		inputs := slices.Clone(state)
		for _, feed := range l.Feeds {
			inputs = append(inputs, feed[trip])
		}
		state = e.Inline(l.Body, inputs)
	}
	return state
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

// rewriteLoops is opt.Rewrite with a second rule for per-nonce loops, which emits the state that a loop ends in.
func rewriteLoops(f *ir.Func, rule opt.Rule, loop func(e *opt.Emitter, l ir.Loop) []ir.Value) *ir.Func {
	results := map[ir.Value][]ir.Value{}
	return opt.Rewrite(f, func(r *opt.Rewriter, old ir.Value) ir.Value {
		switch n := &f.Nodes[old]; n.Op {
		case ir.OpLoop:
			moved := r.Node(old)
			if moved.Class == ir.PerNonce {
				results[old] = loop(r.Emitter, moved.Loop())
			} else {
				results[old] = emitLoop(r.Emitter, moved.Loop())
			}
			return 0
		case ir.OpResult:
			return results[n.Args[0]][n.Imm]
		default:
			return rule(r, old)
		}
	})
}

func emitLoop(e *opt.Emitter, l ir.Loop) []ir.Value {
	node := e.Emit(l.Node())
	results := make([]ir.Value, len(l.State))
	for i := range results {
		results[i] = e.Emit(l.Result(node, i))
	}
	return results
}
