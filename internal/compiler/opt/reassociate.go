package opt

import "adit/internal/compiler/ir"

// Reassociate gathers the uniform terms of each chain of additions or xors, so that they are summed once a job.
func Reassociate(f *ir.Func) *ir.Func { return WithBodies(f, reassociate) }

func reassociate(f *ir.Func) *ir.Func {
	uses := f.Uses()
	// A chain runs through the nodes whose one use is the same operation.
	inner := make([]bool, len(f.Nodes))
	for _, n := range f.Nodes {
		for _, a := range n.Args {
			inner[a] = (n.Op == ir.OpAdd || n.Op == ir.OpXor) && f.Nodes[a].Op == n.Op && uses[a] == 1
		}
	}
	return Rewrite(f, func(r *Rewriter, old ir.Value) ir.Value {
		op := f.Nodes[old].Op
		if op != ir.OpAdd && op != ir.OpXor || inner[old] || f.Uniform(old) {
			return r.Copy(old)
		}
		var varying, uniform []ir.Value
		var collect func(v ir.Value)
		collect = func(v ir.Value) {
			switch {
			case r.F.Uniform(r.New[v]):
				uniform = append(uniform, r.New[v])
			case inner[v]:
				collect(f.Nodes[v].Args[0])
				collect(f.Nodes[v].Args[1])
			default:
				varying = append(varying, r.New[v])
			}
		}
		collect(f.Nodes[old].Args[0])
		collect(f.Nodes[old].Args[1])
		if len(varying) == 1 && len(uniform) > 0 {
			// (x + u) + v costs no more as x + (u + v), even if x + u has other uses, and x + u may then be dead.
			if n := r.F.Nodes[varying[0]]; n.Op == op && r.F.Uniform(n.Args[1]) {
				varying[0], uniform = n.Args[0], append(uniform, n.Args[1])
			}
		}
		if len(uniform) < 2 {
			return r.Copy(old)
		}
		return r.Fold(op, append(varying, r.Fold(op, uniform)))
	})
}

// Fold emits terms[0] op terms[1] op ..., from the left.
func (e *Emitter) Fold(op ir.Op, terms []ir.Value) ir.Value {
	result := terms[0]
	for _, term := range terms[1:] {
		result = e.Op(op, result, term)
	}
	return result
}
