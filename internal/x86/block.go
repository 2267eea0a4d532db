package x86

import "adit/internal/x86/asm"

// A block is straight code on any number of registers. Each value follows its arguments.
type block struct {
	values []value

	// In the body of a loop: the state that stays in registers, before a trip and after it.
	entering, leaving []int32
}

// A value is an instruction's result, a store, or else what lies at its place from the start.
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
)

// A place is a register's worth of memory.
type place struct {
	area    area
	size    uint8 // of a row's values
	row     int32 // the node that owns it, the kernel's input or output, or the word of the state
	slot    int32 // registers from where the row has this pass's first nonce
	uniform *pattern
}

func (b *block) add(v value) int32 {
	b.values = append(b.values, v)
	return int32(len(b.values) - 1)
}

func (b *block) store(v int32, to place, node ref) {
	b.add(value{op: asm.Store, args: []int32{v}, place: to, node: node})
}

// placeOf says where a node is for the segments that read it, or where a node stores its argument.
func (g *graph) placeOf(r ref) place {
	switch n := &g.nodes[r]; n.kind {
	case kindUniform:
		return place{area: areaUniform, uniform: n.uniform}
	case kindInput:
		return place{area: areaInputs, size: 4, row: int32(n.index)}
	case kindOutput:
		return place{area: areaOutputs, size: 4, row: int32(n.index)}
	case kindPiece, kindPart:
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
		b.store(b.use(n.args[0]), b.placeOf(r), r)
		return
	}
	args := make([]int32, len(n.args))
	for i, a := range n.args {
		args[i] = b.use(a)
	}
	b.local[r] = b.add(value{op: n.op, imm: n.imm, args: args, node: r})
}

// A copier copies values from one block to another.
type copier struct {
	*block
	from  *block
	moved []int32
}

func newCopier(from *block) *copier {
	return &copier{&block{values: make([]value, 0, len(from.values))}, from, make([]int32, len(from.values))}
}

func (c *copier) of(values ...int32) []int32 {
	copies := make([]int32, len(values))
	for i, v := range values {
		copies[i] = c.moved[v]
	}
	return copies
}

func (c *copier) copy(old int32) *value {
	v := c.from.values[old]
	v.args = c.of(v.args...)
	c.moved[old] = c.add(v)
	return &c.values[c.moved[old]]
}

// finish appends the copy's state to that of the new block.
func (c *copier) finish() {
	c.entering, c.leaving = append(c.entering, c.of(c.from.entering...)...), append(c.leaving, c.of(c.from.leaving...)...)
}

// interleave returns the block in the given order, with a copy of each instruction for each of several registers'
// worth of nonces. The copies do not wait for each other.
func (b *block) interleave(order []int32, ways, size int) *block {
	all, copiers := &block{values: make([]value, 0, ways*len(b.values))}, make([]copier, ways)
	for way := range copiers {
		copiers[way] = copier{all, b, make([]int32, len(b.values))}
	}
	for _, old := range order {
		for way := range copiers {
			if c := &copiers[way]; way > 0 && b.values[old].place.area == areaUniform {
				c.moved[old] = copiers[0].moved[old]
			} else {
				v := c.copy(old)
				v.place = v.place.inWay(way, size)
			}
		}
	}
	for way := range copiers {
		copiers[way].finish()
	}
	return all
}

// inWay moves a place on by some registers' worth of nonces, in a segment of the given size.
func (p place) inWay(way, size int) place {
	p.slot += int32(way * int(p.size) / size)
	return p
}
