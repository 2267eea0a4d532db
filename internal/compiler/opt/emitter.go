// Package opt holds the passes that every back end shares, and the tools that a back end writes its own with.
// A pass returns a new graph and leaves its argument alone.
package opt

import (
	"math/bits"
	"slices"

	"adit/internal/compiler/ir"
)

// An Emitter builds a function, folding, simplifying and sharing nodes as they arrive.
type Emitter struct {
	F *ir.Func
	// known is the value-numbering table, with linear probing. Most of a compilation is spent here, and Go's map takes
	// three times as long.
	known []knownNode
}

type knownNode struct {
	hash  uint32
	value ir.Value // plus one, so that zero is an empty slot
}

// NewEmitter starts an empty function.
func NewEmitter() *Emitter { return newEmitter(64) }

func newEmitter(expectedNodes int) *Emitter {
	return &Emitter{&ir.Func{Nodes: make([]ir.Node, 0, expectedNodes)}, make([]knownNode, 2<<bits.Len(uint(expectedNodes)))}
}

// Emit returns a value that equals the node, and takes ownership of its Args.
func (e *Emitter) Emit(n ir.Node) ir.Value {
	if v, ok := e.simplify(&n); ok {
		return v
	}
	return e.share(n)
}

func (e *Emitter) share(n ir.Node) ir.Value {
	const golden = 0x9e3779b97f4a7c15
	mixed := (n.Imm + uint64(n.Op)<<56 + uint64(n.Type)<<48) * golden
	for _, a := range n.Args {
		mixed = (bits.RotateLeft64(mixed, 23) + uint64(a)) * golden
	}
	hash := uint32(mixed >> 32)
	slot := e.probe(hash, func(m *ir.Node) bool {
		return m.Op == n.Op && m.Type == n.Type && m.Imm == n.Imm && slices.Equal(m.Args, n.Args) && m.Memory == n.Memory &&
			m.SBox == n.SBox && m.Matrix == n.Matrix && m.Table == n.Table && m.Body == n.Body
	})
	if slot.value != 0 {
		return slot.value - 1
	}
	if len(e.F.Nodes) == cap(e.F.Nodes) {
		e.F.Nodes = slices.Grow(e.F.Nodes, len(e.F.Nodes)) // append alone would grow by a quarter
	}
	v := e.F.Append(n)
	*slot = knownNode{hash, v + 1}
	if 2*len(e.F.Nodes) > len(e.known) {
		old := e.known
		e.known = make([]knownNode, 4*len(old))
		for _, k := range old {
			if k.value != 0 {
				*e.probe(k.hash, func(*ir.Node) bool { return false }) = k
			}
		}
	}
	return v
}

// probe returns the slot of an equal node, or else a free one.
func (e *Emitter) probe(hash uint32, equal func(*ir.Node) bool) *knownNode {
	for i := int(hash); ; i++ {
		if k := &e.known[i&(len(e.known)-1)]; k.value == 0 || k.hash == hash && equal(&e.F.Nodes[k.value-1]) {
			return k
		}
	}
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

// EmitLoop emits a loop, and returns its final state.
func (e *Emitter) EmitLoop(l ir.Loop) []ir.Value {
	node, results := e.Emit(l.Node()), make([]ir.Value, len(l.State))
	for i := range results {
		results[i] = e.Emit(l.Result(node, i))
	}
	return results
}

// Unroll emits a loop as straight-line code, and returns its final state.
func (e *Emitter) Unroll(l ir.Loop) []ir.Value {
	for trip := range l.Trips {
		l.State = e.Inline(l.Body, inputsOfTrip(l, l.State, trip))
	}
	return l.State
}

// Finish returns the function with these outputs, less the nodes that they do not need. It is the emitter's last use.
func (e *Emitter) Finish(outputs []ir.Value) *ir.Func {
	needed := e.F.Needed(slices.Concat(outputs, e.F.Inputs))
	nodes, arguments := 0, 0
	for v := range needed {
		if needed[v] {
			nodes, arguments = nodes+1, arguments+len(e.F.Nodes[v].Args)
		}
	}
	f := &ir.Func{Nodes: e.F.Nodes[:0]}
	if nodes < cap(e.F.Nodes)/2 {
		f.Nodes = make([]ir.Node, 0, nodes)
	}
	moved, store := make([]ir.Value, len(needed)), make([]ir.Value, 0, arguments)
	for v, n := range e.F.Nodes {
		if needed[v] {
			for _, a := range n.Args {
				store = append(store, moved[a])
			}
			n.Args = slices.Clip(store[len(store)-len(n.Args):])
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
