// Package opt holds the passes that every back end shares, and the tools that a back end writes its own with.
// A pass returns a new graph and leaves its argument alone.
package opt

import (
	"slices"

	"adit/internal/ir"
)

// An Emitter builds a function, folding, simplifying and sharing nodes as they arrive.
type Emitter struct {
	F    *ir.Func
	seen map[nodeKey][]ir.Value
}

// A nodeKey is equal for equal nodes, and nearly only for those.
type nodeKey struct {
	op     ir.Op
	typ    ir.Type
	args   uint64
	imm    uint64
	memory ir.Memory
	sbox   *ir.SBox
	matrix *ir.Matrix
	table  *ir.Table
	body   *ir.Func
}

// NewEmitter starts an empty function.
func NewEmitter() *Emitter { return &Emitter{F: &ir.Func{}, seen: map[nodeKey][]ir.Value{}} }

// Emit returns a value that equals the node, and takes over its Args.
func (e *Emitter) Emit(n ir.Node) ir.Value {
	if v, ok := e.simplify(&n); ok {
		return v
	}
	return e.share(n)
}

func (e *Emitter) share(n ir.Node) ir.Value {
	key := nodeKey{n.Op, n.Type, 0, n.Imm, n.Memory, n.SBox, n.Matrix, n.Table, n.Body}
	for _, a := range n.Args {
		key.args = key.args*0x9e3779b97f4a7c15 + uint64(a)
	}
	for _, v := range e.seen[key] {
		if slices.Equal(e.F.Nodes[v].Args, n.Args) {
			return v
		}
	}
	v := e.F.Append(n)
	e.seen[key] = append(e.seen[key], v)
	return v
}

// Type is the type of an emitted value.
func (e *Emitter) Type(v ir.Value) ir.Type { return e.F.Nodes[v].Type }

// Const emits a constant. For a block, c is each half.
func (e *Emitter) Const(t ir.Type, c uint64) ir.Value {
	if t == ir.TypeBlock {
		return e.Concat(t, e.Const(ir.Type64, c), e.Const(ir.Type64, c))
	}
	if t != ir.TypeResidue {
		c &= t.Ones()
	}
	return e.share(ir.Node{Op: ir.OpConst, Type: t, Imm: c})
}

// Op emits an operation whose result has the type of its first argument.
func (e *Emitter) Op(op ir.Op, args ...ir.Value) ir.Value { return e.OpImm(op, 0, args...) }

// OpImm is Op for the operations that read Imm.
func (e *Emitter) OpImm(op ir.Op, imm uint64, args ...ir.Value) ir.Value {
	return e.Emit(ir.Node{Op: op, Type: e.Type(args[0]), Imm: imm, Args: slices.Clone(args)})
}

// OpConst emits x op c.
func (e *Emitter) OpConst(op ir.Op, x ir.Value, c uint64) ir.Value {
	return e.Op(op, x, e.Const(e.Type(x), c))
}

// Extract emits the value of type t at a byte offset in x.
func (e *Emitter) Extract(t ir.Type, x ir.Value, offset int) ir.Value {
	return e.Emit(ir.Node{Op: ir.OpExtract, Type: t, Imm: uint64(offset), Args: []ir.Value{x}})
}

// Split emits the parts of x, lowest first.
func (e *Emitter) Split(t ir.Type, x ir.Value) []ir.Value {
	parts := make([]ir.Value, e.Type(x).Size()/t.Size())
	for i := range parts {
		parts[i] = e.Extract(t, x, i*t.Size())
	}
	return parts
}

// Concat emits the value of type t that has these parts, lowest first.
func (e *Emitter) Concat(t ir.Type, parts ...ir.Value) ir.Value {
	return e.Emit(ir.Node{Op: ir.OpConcat, Type: t, Args: slices.Clone(parts)})
}

// Inline emits f's nodes with the given values for its inputs, and returns its outputs.
func (e *Emitter) Inline(f *ir.Func, inputs []ir.Value) []ir.Value {
	r := &Rewriter{Emitter: e, Old: f}
	return r.run(inputs, (*Rewriter).Copy)
}

// Finish returns the function with these outputs, less the nodes that they do not need.
func (e *Emitter) Finish(outputs []ir.Value) *ir.Func {
	needed := e.F.Needed(slices.Concat(outputs, e.F.Inputs))
	f := &ir.Func{}
	moved := make([]ir.Value, len(needed))
	for v, n := range e.F.Nodes {
		if needed[v] {
			n.Args = pick(moved, n.Args)
			moved[v] = f.Append(n)
		}
	}
	f.Inputs, f.Outputs = pick(moved, e.F.Inputs), pick(moved, outputs)
	return f
}

// pick looks each index up in a table.
func pick[I ir.Value | int](table []ir.Value, indexes []I) []ir.Value {
	picked := make([]ir.Value, len(indexes))
	for i, index := range indexes {
		picked[i] = table[index]
	}
	return picked
}
