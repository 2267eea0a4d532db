package stream

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"adit/internal/compiler/ir"
)

// A node is an instruction of one stream, in SSA form. Its arguments may lie in the routines around its own.
type node struct {
	instruction
	routine *routine // nil for a constant
	at      ir.Value // its place in the routine, by the graph's order
	shared  bool     // it is the same in all streams, and computed once

	address  *address // of a load, a store or a prefetch, or of a load that has become the last source
	variable *node    // of an assignment or a result
	body     *routine // of a loop
}

// An instruction is all that tells two pure nodes apart.
type instruction struct {
	op            Op
	size, element int
	imm           int
	data          string // a constant's bytes, or a shuffle's picks
	a, b, c       *node
}

// An address is base + index + offset, in the stream's own scratch unless it is in a table.
type address struct {
	base, index *node
	offset      int
	table       *node // a constant
}

// A routine is the graph, or the body of a loop.
type routine struct {
	depth     int
	at        ir.Value // the node that is being selected
	nodes     []*node
	trips     int
	counter   *node   // the variable that numbers the trips
	variables []*node // the loop's state
	outer     []*node // what it reads of constants and of the routines around it
}

func (n *node) isVector() bool { return n.size >= blockBytes }

func (n *node) hasEffect() bool {
	return n.op == opStore || n.op == OpPrefetch || n.op == opAssign || n.op == opLoop
}

// reads lists the nodes that must come first.
func (n *node) reads() []*node {
	nodes := []*node{n.c, n.a, n.b}
	if n.address != nil {
		nodes = append(nodes, n.address.base, n.address.index)
	}
	if n.body != nil {
		nodes = append(nodes, n.body.outer...)
	}
	return slices.DeleteFunc(nodes, func(m *node) bool { return m == nil || m.op == opBase })
}

// number is the value of a constant for a general register.
func (n *node) number() (uint64, bool) {
	if n == nil || n.op != opConstant || n.isVector() {
		return 0, false
	}
	return binary.LittleEndian.Uint64([]byte(n.data)), true
}

func (r *routine) add(n node) *node {
	n.routine, n.at = r, r.at
	r.nodes = append(r.nodes, &n)
	return &n
}

func (r *routine) assign(variable, x *node) {
	r.add(node{instruction: instruction{op: opAssign, size: variable.size, a: x}, variable: variable, shared: variable.shared})
}

func (r *routine) newVariable(size int, shared bool) *node {
	return r.add(node{instruction: instruction{op: opVariable, size: size}, shared: shared})
}

// A graph is all the routines of a program.
type graph struct {
	root            *routine
	base            *node
	inputs, outputs []*node // variables
	known           map[instruction]*node
}

// pure returns the node of an instruction that has no effect. It lies in the outermost routine that has its arguments.
func (g *graph) pure(in instruction) *node {
	if g.known[in] == nil {
		n, r := node{instruction: in, shared: true}, g.root
		for _, arg := range n.reads() {
			n.shared = n.shared && arg.shared
			if arg.depth() > r.depth {
				r = arg.routine
			}
		}
		g.known[in] = r.add(n)
	}
	return g.known[in]
}

func (n *node) depth() int {
	if n.routine == nil {
		return 0
	}
	return n.routine.depth
}

func (g *graph) constant(bytes []byte) *node {
	in := instruction{op: opConstant, size: len(bytes), data: string(bytes)}
	if g.known[in] == nil {
		g.known[in] = &node{instruction: in, shared: true}
	}
	return g.known[in]
}

func (g *graph) number(x uint64) *node { return g.constant(binary.LittleEndian.AppendUint64(nil, x)) }

// binary and shift are for general registers.
func (g *graph) binary(op Op, size int, a, b *node) *node {
	if _, constant := a.number(); constant && op.commutes() {
		a, b = b, a
	}
	switch x, constant := b.number(); {
	case constant && x == 0 && (op == OpAdd || op == OpOr || op == OpXor):
		return a
	case constant && op == OpMul && bits.OnesCount64(x) == 1:
		return g.shift(OpShl, size, a, bits.TrailingZeros64(x))
	}
	return g.pure(instruction{op: op, size: size, element: size, a: a, b: b})
}

func (g *graph) shift(op Op, size int, a *node, by int) *node {
	if by == 0 {
		return a
	}
	return g.pure(instruction{op: op, size: size, element: size, a: a, imm: by})
}
