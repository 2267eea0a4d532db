package x86

import (
	"slices"

	"adit/internal/compiler/x86/asm"
)

// A block is straight code on any number of registers. Each value follows its arguments.
type block struct {
	values []value

	// In the body of a loop: the state that stays in registers, before a trip and after it.
	entering, leaving []int32

	// For an access to scratch memory: what has to come first, besides its arguments.
	after map[int32][]int32
}

// A value is an instruction's result, a load, a store, or else what lies at its place from the start.
type value struct {
	op    asm.Op
	imm   uint8
	args  []int32
	place place
	node  ref // for an instruction, or a store that the graph has; else unselected
}

type area uint8

const (
	nowhere     area = iota
	areaRows         // values between segments
	areaInputs       // the kernel's
	areaOutputs      // the kernel's
	areaUniform      // constants and the job's values
	areaSpills       // what does not fit in the registers
	areaState        // a loop's state that is not in registers
	areaNext         // and where a trip leaves it: the two change places, so that no word overwrites another
	areaCells        // scratch memory; the other fields are those of the operand that names the cell
)

// A place is a register's worth of memory.
type place struct {
	area    area
	size    uint8 // of a row's values
	row     int32 // the node that owns it, the kernel's input or output, or the word of the state
	slot    int32 // registers from where the row has this pass's first nonce
	uniform *pattern
	access  *access
}

// cellOperand is where a place in scratch memory has its cell named. Any other place is its own.
func (p place) cellOperand() place {
	if p.area == areaCells {
		if p.area, p.access = areaRows, nil; p.uniform != nil {
			p.area = areaUniform
		}
	}
	return p
}

func (b *block) add(v value) int32 {
	b.values = append(b.values, v)
	return int32(len(b.values) - 1)
}

func (b *block) store(v int32, to place, node ref) {
	b.add(value{op: asm.Store, args: []int32{v}, place: to, node: node})
}

func (b *block) order(v int32, after []int32) {
	if b.after == nil {
		b.after = map[int32][]int32{}
	}
	b.after[v] = after
}

// reads yields each argument of a value once.
func (v *value) reads(yield func(int32) bool) {
	for i, a := range v.args {
		if !slices.Contains(v.args[:i], a) && !yield(a) {
			return
		}
	}
}

// readers lists, for each value and in order, those that read it. The end of a loop's body reads the next state.
func (b *block) readers() [][]int32 {
	counts, total := make([]int32, len(b.values)), 0
	each := func(visit func(read, by int32)) {
		for by := range b.values {
			for read := range b.values[by].reads {
				visit(read, int32(by))
			}
		}
		for _, read := range b.leaving {
			visit(read, b.end())
		}
	}
	each(func(read, _ int32) { counts[read]++; total++ })
	readers, all := make([][]int32, len(b.values)), make([]int32, total)
	for v, count := range counts {
		readers[v], all = all[:0:count], all[count:]
	}
	each(func(read, by int32) { readers[read] = append(readers[read], by) })
	return readers
}

func (b *block) end() int32 { return int32(len(b.values)) }

// placeOf says where a node is for the segments that read it, or where a node stores its argument.
func (g *graph) placeOf(r ref) place {
	switch n := &g.nodes[r]; n.kind {
	case kindUniform:
		return place{area: areaUniform, uniform: n.uniform}
	case kindInput:
		return place{area: areaInputs, size: 4, row: int32(n.index)}
	case kindOutput:
		return place{area: areaOutputs, size: 4, row: int32(n.index)}
	case kindStore:
		return g.cellsOf(n)
	case kindPiece, kindPart, kindAssign:
		wide := n.whole
		if n.kind == kindPiece {
			wide = n.args[0]
		}
		p := g.placeOf(wide)
		p.slot = int32(n.index)
		return p
	default:
		return place{area: areaRows, size: uint8(n.size), row: int32(r)}
	}
}

// cellsOf is the scratch memory that a load or a store names.
func (g *graph) cellsOf(n *node) place {
	p := g.placeOf(n.args[0])
	p.area, p.size, p.access = areaCells, uint8(n.size), n.access
	return p
}

// A blockBuilder copies nodes of a graph into a block.
type blockBuilder struct {
	block
	g       *graph
	local   map[ref]int32
	placeOf func(ref) place
}

func newBlockBuilder(g *graph) *blockBuilder {
	return &blockBuilder{g: g, local: map[ref]int32{}, placeOf: g.placeOf}
}

// use returns the value of a node, which is in memory unless the block has computed it.
func (b *blockBuilder) use(r ref) int32 {
	v, ok := b.local[r]
	if !ok {
		v = b.add(value{place: b.placeOf(r), node: unselected})
		b.local[r] = v
	}
	return v
}

// run appends a node that is an instruction or a store.
func (b *blockBuilder) run(r ref) {
	n := &b.g.nodes[r]
	if n.kind != kindInstruction {
		b.move(r)
		return
	}
	args := make([]int32, len(n.args))
	for i, a := range n.args {
		args[i] = b.use(a)
	}
	b.local[r] = b.add(value{op: n.op, imm: n.imm, args: args, node: r})
}

// move appends a load or a store.
func (b *blockBuilder) move(r ref) {
	n := &b.g.nodes[r]
	if n.kind == kindLoad {
		b.add(value{op: asm.Move, place: b.g.cellsOf(n), node: r})
	} else {
		b.store(b.use(n.args[len(n.args)-1]), b.placeOf(r), r)
	}
	b.local[r] = b.end() - 1
	if n.access == nil {
		return
	}
	// The stores that fill the row of offsets may be in this block too.
	var after []int32
	for _, earlier := range slices.Concat(n.access.after, b.g.nodes[n.args[0]].args) {
		if v, ok := b.local[earlier]; ok && b.values[v].op != asm.None {
			after = append(after, v)
		}
	}
	b.order(b.local[r], after)
}
