package lower

import (
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// IsOuterLoop reports whether a loop's body contains loops or memory accesses. Such a body is cut into segments like a
// kernel, and may mix element sizes. Any other loop is an inner loop.
func IsOuterLoop(body *ir.Func) bool {
	return slices.ContainsFunc(body.Nodes, func(n ir.Node) bool { return n.Op == ir.OpLoop || accesses(n) })
}

func accesses(n ir.Node) bool { return n.Op.Accesses() || n.Op == ir.OpFetch }

// flatten unrolls each nested loop, unless it is an inner loop with one element size and no feeds. It also takes the
// scratch out of the state of loops that do not access it.
func flatten(f *ir.Func) *ir.Func { return flattenLoops(f, false) }

func flattenLoops(f *ir.Func, nested bool) *ir.Func {
	return rewriteLoops(f, (*opt.Rewriter).Copy, func(e *opt.Emitter, l ir.Loop) []ir.Value {
		if IsOuterLoop(l.Body) {
			l.Body = flattenLoops(l.Body, true)
		}
		last := len(l.State) - 1
		_, sizes := survey(l.Body)
		switch {
		case nested && (IsOuterLoop(l.Body) || len(sizes) > 1 || len(l.Feeds) > 0):
			return e.Unroll(l)
		case e.Type(l.State[last]) == ir.TypeScratch && !slices.ContainsFunc(l.Body.Nodes, accesses):
			return append(e.EmitLoop(withoutLastWord(l)), l.State[last])
		default:
			return e.EmitLoop(l)
		}
	})
}

// withoutLastWord drops a word of the state that the body only passes on.
func withoutLastWord(l ir.Loop) ir.Loop {
	last, body := len(l.State)-1, opt.NewEmitter()
	inputs := make([]ir.Value, len(l.Body.Inputs))
	for i, v := range l.Body.Inputs {
		if n := &l.Body.Nodes[v]; i != last {
			inputs[i] = body.F.AddInput(n.Type, n.Class)
		}
	}
	l.State, l.Body = l.State[:last], body.Finish(body.Inline(l.Body, inputs)[:last])
	return l
}
