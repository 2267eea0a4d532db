package stream

import (
	"slices"

	"adit/internal/compiler/ir"
)

// Operations are packed if their results go on to a store or to a block, and they are alike: the same operation on
// arguments that are alike in turn. They fill a vector in the order in which they were recorded. So a definition
// chooses its vectors by that order, and by carrying blocks, not words, through its loops.

// A pack is the operations that one vector instruction does.
type pack struct {
	lanes []ir.Value
	node  *node // once it is selected
}

// A shape numbers a kind of expression. Those from firstComputed up are operations that can be packed.
type shape int

const (
	scalarShape shape = iota // also of constants
	vectorShape              // what is loaded or carried as a vector
	firstComputed
)

// choosePacks returns the widest vector that suits all of a function, and each operation's pack if it has one.
func choosePacks(f *ir.Func, t *Target) (width int, packs []*pack) {
	wanted := wantedInVectors(f)
	for width = t.VectorBytes; ; width /= 2 {
		packs, full := packAt(f, wanted, width)
		hasAES := slices.ContainsFunc(f.Nodes, func(n ir.Node) bool { return n.Op == ir.OpAESRound })
		if width == blockBytes || full && loadsFill(f, wanted, width) && (!hasAES || width <= t.AESBytes) {
			return width, packs
		}
	}
}

func wantedInVectors(f *ir.Func) []bool {
	wanted, needed := make([]bool, len(f.Nodes)), f.Needed(f.Outputs)
	for v, n := range slices.Backward(f.Nodes) {
		wanted[v] = needed[v] && (wanted[v] || n.Type == ir.TypeBlock && n.Op != ir.OpLoad)
		switch _, packs := vectorOp(f, &n); {
		case n.Op == ir.OpStore:
			wanted[n.Args[2]] = needed[v]
		case wanted[v] && (packs || n.Op == ir.OpExtract || n.Op == ir.OpConcat):
			for _, a := range n.Args {
				wanted[a] = true
			}
		}
	}
	return wanted
}

// packAt also reports whether there are packs, and all are full.
func packAt(f *ir.Func, wanted []bool, width int) (packs []*pack, full bool) {
	type expression struct {
		op   ir.Op
		t    ir.Type
		imm  uint64
		args [2]shape
	}
	shapes, known, open := make([]shape, len(f.Nodes)), map[expression]shape{}, map[shape][]ir.Value{}
	packs = make([]*pack, len(f.Nodes))
	for v, n := range f.Nodes {
		if _, packable := vectorOp(f, &n); !packable || !wanted[v] {
			if n.Op == ir.OpLoad || n.Type == ir.TypeBlock {
				shapes[v] = vectorShape
			}
			continue
		}
		e := expression{op: n.Op, t: n.Type, imm: n.Imm}
		for i, a := range n.Args {
			e.args[i] = shapes[f.Source(a, 0).Value]
		}
		if e.args == [2]shape{} && n.Type != ir.TypeBlock {
			continue
		}
		if known[e] == scalarShape {
			known[e] = firstComputed + shape(len(known))
		}
		s := known[e]
		shapes[v], open[s] = s, append(open[s], ir.Value(v))
		if len(open[s])*n.Type.Size() == width {
			p := &pack{lanes: open[s]}
			for _, lane := range p.lanes {
				packs[lane] = p
			}
			delete(open, s)
		}
	}
	return packs, len(known) > 0 && len(open) == 0
}

// loadsFill reports whether the function wants all of each vector that it would load.
func loadsFill(f *ir.Func, wanted []bool, width int) bool {
	bytes := map[chunk]uint64{} // a bit for each
	for v, n := range f.Nodes {
		if n.Op == ir.OpLoad && wanted[v] {
			c, within := chunkOf(f, &n, width)
			bytes[c] |= (1<<n.Type.Size() - 1) << within
		}
	}
	for _, set := range bytes {
		if set != 1<<width-1 {
			return false
		}
	}
	return true
}

var operations = map[ir.Op]Op{
	ir.OpAdd: OpAdd, ir.OpSub: OpSub, ir.OpMul: OpMul, ir.OpMulHigh: OpMulHigh, ir.OpAnd: OpAnd, ir.OpOr: OpOr, ir.OpXor: OpXor,
	ir.OpMin: OpMin, ir.OpShl: OpShl, ir.OpShr: OpShr, ir.OpRotL: OpRotL, ir.OpAESRound: OpAESRound,
}

// vectorOp is the instruction for a pack of such nodes, if there is one.
func vectorOp(f *ir.Func, n *ir.Node) (Op, bool) {
	op, ok := operations[n.Op]
	if op == OpMul && n.Type == ir.Type64 {
		_, first := lowHalf(f, n.Args[0])
		_, second := lowHalf(f, n.Args[1])
		return OpMulHalves, first && second
	}
	return op, ok && op != OpMul && op != OpMulHigh && op != OpMin && n.Type.Size() >= 4
}

// lowHalf reports whether a 64-bit value fits 32 bits, and returns the simplest one that has the same low half.
func lowHalf(f *ir.Func, v ir.Value) (ir.Value, bool) {
	n := &f.Nodes[v]
	if n.Op == ir.OpAnd && f.IsConst(n.Args[1], 1<<32-1) {
		return n.Args[0], true
	}
	return v, n.Op == ir.OpShr && n.Imm >= 32
}

// InGraph is the operation of package ir that does the same, if there is one.
func (o Op) InGraph() (found ir.Op) {
	for op, same := range operations {
		if same == o {
			found = op
		}
	}
	return found
}
