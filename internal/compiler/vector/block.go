package vector

import "slices"

// A Block is a basic block before register allocation. Each value follows its arguments.
type Block struct {
	Values []Value

	// In a loop's body: the words of the state that stay in registers, before a trip and after it.
	liveIn, liveOut []int32

	// For each scratch access, the accesses that must precede it.
	after map[int32][]int32
}

// A Value is an instruction, a load or a store. With OpNone it is an operand that is already at Loc.
type Value struct {
	Op   Op
	Imm  uint8
	Args []int32
	Loc  Location
	node Ref // the node that it was made from, or NoRef
}

// An Area is a region of memory with its own base register.
type Area uint8

// The areas.
const (
	AreaNone      Area = iota
	AreaRows           // values that pass between segments
	AreaInputs         // the kernel's
	AreaOutputs        // the kernel's
	AreaPool           // constants and the job's values
	AreaSpills         // what does not fit in the registers
	AreaState          // a loop's state that is not in registers
	AreaNextState      // where a trip writes that state; the two are swapped after each trip
	AreaScratch        // the location's other fields describe the cell index
)

// A Location is a register-sized memory operand.
type Location struct {
	Area    Area
	Size    uint8 // of a row's elements
	row     int32 // the node that owns it, the kernel's input or output, or the word of the state
	Slot    int32 // the offset in registers; in a row, from the current nonce
	Uniform *Pattern
	Access  *Access
}

// IndexOperand is where a scratch access finds its cell index. Any other location is returned unchanged.
func (p Location) IndexOperand() Location {
	if p.Area == AreaScratch {
		p.Area, p.Access = AreaRows, nil
		if p.Uniform != nil {
			p.Area = AreaPool
		}
	}
	return p
}

// Add appends a value.
func (b *Block) Add(v Value) int32 {
	b.Values = append(b.Values, v)
	return int32(len(b.Values) - 1)
}

func (b *Block) store(v int32, to Location, node Ref) {
	b.Add(Value{Op: OpStore, Args: []int32{v}, Loc: to, node: node})
}

func (b *Block) addDependencies(v int32, after []int32) {
	if b.after == nil {
		b.after = map[int32][]int32{}
	}
	b.after[v] = after
}

// reads yields each argument of a value once.
func (v *Value) reads(yield func(int32) bool) {
	for i, a := range v.Args {
		if !slices.Contains(v.Args[:i], a) && !yield(a) {
			return
		}
	}
}

// readers lists the readers of each value, in order. The live-out values are read at b.end().
func (b *Block) readers() [][]int32 {
	counts, total := make([]int32, len(b.Values)), 0
	each := func(visit func(read, by int32)) {
		for by := range b.Values {
			for read := range b.Values[by].reads {
				visit(read, int32(by))
			}
		}
		for _, read := range b.liveOut {
			visit(read, b.end())
		}
	}
	each(func(read, _ int32) { counts[read]++; total++ })
	readers, all := make([][]int32, len(b.Values)), make([]int32, total)
	for v, count := range counts {
		readers[v], all = all[:0:count], all[count:]
	}
	each(func(read, by int32) { readers[read] = append(readers[read], by) })
	return readers
}

func (b *Block) end() int32 { return int32(len(b.Values)) }

// locate returns where other segments find a node, or where a store puts its argument.
func (g *Graph) locate(r Ref) Location {
	switch n := &g.Nodes[r]; n.kind {
	case kindUniform:
		return Location{Area: AreaPool, Uniform: n.Uniform}
	case kindInput:
		return Location{Area: AreaInputs, Size: 4, row: int32(n.index)}
	case kindOutput:
		return Location{Area: AreaOutputs, Size: 4, row: int32(n.index)}
	case kindStore:
		return g.locateScratch(n)
	case kindExtract, kindInsert, kindAssign:
		wide := n.dest
		if n.kind == kindExtract {
			wide = n.Args[0]
		}
		p := g.locate(wide)
		p.Slot = int32(n.index)
		return p
	default:
		return Location{Area: AreaRows, Size: uint8(n.size), row: int32(r)}
	}
}

// locateScratch returns the operand of a scratch load or store.
func (g *Graph) locateScratch(n *Node) Location {
	p := g.locate(n.Args[0])
	p.Area, p.Size, p.Access = AreaScratch, uint8(n.size), n.access
	return p
}

// A blockBuilder copies nodes of a graph into a block.
type blockBuilder struct {
	Block
	g      *Graph
	local  map[Ref]int32
	locate func(Ref) Location
}

func newBlockBuilder(g *Graph) *blockBuilder {
	return &blockBuilder{g: g, local: map[Ref]int32{}, locate: g.locate}
}

// use returns the value of a node, which is in memory unless the block has computed it.
func (b *blockBuilder) use(r Ref) int32 {
	v, ok := b.local[r]
	if !ok {
		v = b.Add(Value{Loc: b.locate(r), node: NoRef})
		b.local[r] = v
	}
	return v
}

// addNode appends a node that executes.
func (b *blockBuilder) addNode(r Ref) {
	n := &b.g.Nodes[r]
	if n.kind != kindInstruction {
		b.addMove(r)
		return
	}
	args := make([]int32, len(n.Args))
	for i, a := range n.Args {
		args[i] = b.use(a)
	}
	b.local[r] = b.Add(Value{Op: n.Op, Imm: n.Imm, Args: args, node: r})
}

// addMove appends a load or a store.
func (b *blockBuilder) addMove(r Ref) {
	n := &b.g.Nodes[r]
	if n.kind == kindLoad {
		b.Add(Value{Op: OpMove, Loc: b.g.locateScratch(n), node: r})
	} else {
		b.store(b.use(n.Args[len(n.Args)-1]), b.locate(r), r)
	}
	b.local[r] = b.end() - 1
	if n.access == nil {
		return
	}
	// The stores that fill the row of cell offsets may be in this block too.
	var after []int32
	for _, earlier := range slices.Concat(n.access.after, b.g.Nodes[n.Args[0]].Args) {
		if v, ok := b.local[earlier]; ok && b.Values[v].Op != OpNone {
			after = append(after, v)
		}
	}
	b.addDependencies(b.local[r], after)
}
