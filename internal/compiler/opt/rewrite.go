package opt

import (
	"slices"

	"adit/internal/compiler/ir"
)

// A Pass turns a graph into one with the same inputs and outputs.
type Pass struct {
	Name string
	Run  func(*ir.Func) *ir.Func
}

// Run applies passes in order.
func Run(f *ir.Func, passes []Pass) *ir.Func {
	for _, p := range passes {
		f = p.Run(f)
	}
	return f
}

// A Rewriter builds a new function while it walks an old one.
type Rewriter struct {
	*Emitter
	Old *ir.Func
	New []ir.Value // what each old value became
}

// A Rule emits what an old value becomes.
type Rule func(r *Rewriter, old ir.Value) ir.Value

// Rewrite applies a rule to each needed node of f but the inputs, in order. It does not enter loops.
func Rewrite(f *ir.Func, rule Rule) *ir.Func {
	r := &Rewriter{Emitter: newEmitter(len(f.Nodes) + len(f.Nodes)/8), Old: f}
	for _, v := range f.Inputs {
		r.F.AddInput(f.Nodes[v].Type, f.Nodes[v].Class)
	}
	return r.Finish(r.run(r.F.Inputs, rule))
}

func (r *Rewriter) run(inputs []ir.Value, rule Rule) []ir.Value {
	r.New = make([]ir.Value, len(r.Old.Nodes))
	for v, needed := range r.Old.Needed(r.Old.Outputs) {
		if n := &r.Old.Nodes[v]; n.Op == ir.OpInput {
			r.New[v] = inputs[n.Imm]
		} else if needed {
			r.New[v] = rule(r, ir.Value(v))
		}
	}
	return pick(r.New, r.Old.Outputs)
}

// Node returns an old node with its arguments and its class updated for the new function.
func (r *Rewriter) Node(old ir.Value) ir.Node {
	n := r.Old.Nodes[old]
	n.Args = pick(r.New, n.Args)
	if len(n.Args) > 0 && !slices.ContainsFunc(n.Args, func(a ir.Value) bool { return !r.F.Uniform(a) }) {
		n.Class = min(n.Class, ir.PerJob)
	}
	return n
}

// Copy is the rule that changes nothing.
func (r *Rewriter) Copy(old ir.Value) ir.Value { return r.Emit(r.Node(old)) }

// RewriteLoops is Rewrite with a second rule for loops, which returns the loop's final state.
func RewriteLoops(f *ir.Func, rule Rule, loop func(r *Rewriter, old ir.Value, n ir.Node) []ir.Value) *ir.Func {
	results := map[ir.Value][]ir.Value{}
	return Rewrite(f, func(r *Rewriter, old ir.Value) ir.Value {
		switch n := &f.Nodes[old]; n.Op {
		case ir.OpLoop:
			results[old] = loop(r, old, r.Node(old))
			return 0
		case ir.OpResult:
			return results[n.Args[0]][n.Imm]
		default:
			return rule(r, old)
		}
	})
}

// WithBodies applies a pass that does not enter loops to f and to the body of each of its loops.
func WithBodies(f *ir.Func, pass func(*ir.Func) *ir.Func) *ir.Func {
	if !slices.ContainsFunc(f.Nodes, func(n ir.Node) bool { return n.Op == ir.OpLoop }) {
		return pass(f)
	}
	outer := *f
	outer.Nodes = slices.Clone(f.Nodes)
	for i := range outer.Nodes {
		if n := &outer.Nodes[i]; n.Op == ir.OpLoop {
			n.Body = WithBodies(n.Body, pass)
		}
	}
	return pass(&outer)
}

// Lower replaces each node, in loops too, by what lower emits for it.
func Lower(f *ir.Func, lower func(e *Emitter, n ir.Node) ir.Value) *ir.Func {
	return WithBodies(f, func(f *ir.Func) *ir.Func {
		return Rewrite(f, func(r *Rewriter, old ir.Value) ir.Value { return lower(r.Emitter, r.Node(old)) })
	})
}

// Simplify folds constants, applies identities, shares equal nodes and drops dead ones. Every pass does as much.
func Simplify(f *ir.Func) *ir.Func { return Lower(f, (*Emitter).Emit) }
