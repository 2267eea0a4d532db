package lower

import (
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// IsOuterLoop reports whether a loop's body has loops, or accesses memory. Such a body is compiled like a kernel of its own,
// and may work on values of any size.
func IsOuterLoop(body *ir.Func) bool {
	return slices.ContainsFunc(body.Nodes, func(n ir.Node) bool { return n.Op == ir.OpLoop || accesses(n) })
}

func accesses(n ir.Node) bool { return n.Op.Accesses() || n.Op == ir.OpFetch }

// flatten leaves only plain loops of one size and no feeds inside other loops, and only nests carrying a scratch.
func flatten(f *ir.Func) *ir.Func { return flattenLoops(f, false) }

func flattenLoops(f *ir.Func, inner bool) *ir.Func {
	return rewriteLoops(f, (*opt.Rewriter).Copy, func(e *opt.Emitter, l ir.Loop) []ir.Value {
		if IsOuterLoop(l.Body) {
			l.Body = flattenLoops(l.Body, true)
		}
		last := len(l.State) - 1
		_, sizes := survey(l.Body)
		switch {
		case inner && (IsOuterLoop(l.Body) || len(sizes) > 1 || len(l.Feeds) > 0):
			return emitTrips(e, l)
		case e.Type(l.State[last]) == ir.TypeScratch && !slices.ContainsFunc(l.Body.Nodes, accesses):
			return append(emitLoop(e, withoutLastWord(l)), l.State[last])
		default:
			return emitLoop(e, l)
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
