package vector

import "slices"

// A Graph is a kernel, or the body of an inner loop, as vector instructions in SSA form.
//
// Each node has an element size: the bytes that it holds for each nonce. An instruction's arguments have the same size
// as its result, so all hold the same nonces. A wider value spans several registers, and is put together and taken
// apart only through memory.
type Graph struct {
	Nodes        []Node
	shared       map[nodeKey]Ref
	uniforms     map[string]Ref
	lastAccesses map[aliasClass]lastAccess
}

// A Ref is the index of a node in its graph.
type Ref int32

// NoRef refers to no node.
const NoRef Ref = -1

type kind uint8

const (
	kindInstruction kind = iota
	kindUniform          // the same for every nonce
	kindInput            // the kernel's input row, or the loop's argument, numbered index
	kindOutput           // stores its argument to the output row numbered index
	kindExtract          // loads one register, numbered index, of a wider value
	kindInsert           // stores its argument as one register, numbered index, of dest
	kindConcat           // a wider value; its arguments are the inserts that fill it
	kindLoop             // an inner loop; its arguments are the initial state, then the invariants
	kindResult           // one word, numbered index, of a loop's final state

	// The rest have side effects, and are kept even if nothing reads them.

	kindLoad  // loads a register of chunks from scratch memory
	kindStore // stores its second argument there

	kindVariable // a row that holds one word of an outer loop's state
	kindAssign   // stores its argument to the variable dest
	kindBegin    // starts an outer loop; index is the trip count
	kindFence    // separates the loop's body from its assignments
	kindEnd      // ends the outer loop
)

// A Node is an instruction, or one of the other kinds.
type Node struct {
	kind  kind
	Op    Op
	Imm   uint8
	dest  Ref
	size  int
	index int
	Args  []Ref

	Uniform *Pattern
	loop    *loop
	access  *Access
}

type loop struct {
	trips   int
	body    *Graph
	state   []Ref // the body's inputs
	outputs []Ref
}

type nodeKey struct {
	kind  kind
	op    Op
	imm   uint8
	size  uint8
	index uint8
	args  [3]Ref
}

// NewGraph returns an empty graph.
func NewGraph() *Graph {
	return &Graph{shared: map[nodeKey]Ref{}, uniforms: map[string]Ref{}, lastAccesses: map[aliasClass]lastAccess{}}
}

func (g *Graph) add(n Node) Ref {
	g.Nodes = append(g.Nodes, n)
	return Ref(len(g.Nodes) - 1)
}

// Emit adds an instruction on elements of the given size.
func (g *Graph) Emit(op Op, imm uint8, size int, args ...Ref) Ref {
	return g.share(Node{Op: op, Imm: imm, size: size, Args: args})
}

// share adds an instruction or an extract, unless the graph has an equal one.
func (g *Graph) share(n Node) Ref {
	key := nodeKey{kind: n.kind, op: n.Op, imm: n.Imm, size: uint8(n.size), index: uint8(n.index)}
	copy(key.args[:], n.Args)
	r, ok := g.shared[key]
	if !ok {
		r = g.add(n)
		g.shared[key] = r
	}
	return r
}

func (g *Graph) extract(wide Ref, size, index int) Ref {
	if n := &g.Nodes[wide]; n.kind == kindConcat && g.Nodes[n.Args[0]].size == size {
		return g.Nodes[n.Args[index]].Args[0]
	}
	return g.share(Node{kind: kindExtract, size: size, index: index, Args: []Ref{wide}})
}

// concat makes a wider value of consecutive registers.
func (g *Graph) concat(registers []Ref, size int) Ref {
	inserts, dest := make([]Ref, len(registers)), Ref(len(g.Nodes)+len(registers))
	for i, register := range registers {
		inserts[i] = g.add(Node{kind: kindInsert, size: size, index: i, Args: []Ref{register}, dest: dest})
	}
	return g.add(Node{kind: kindConcat, size: size * len(registers), Args: inserts})
}

// users marks the nodes that are needed, by the roots or for a side effect, and lists each node's needed users.
func (g *Graph) users(roots []Ref) (users [][]Ref, needed []bool) {
	users, needed = make([][]Ref, len(g.Nodes)), make([]bool, len(g.Nodes))
	for _, r := range roots {
		needed[r] = true
	}
	for r, n := range slices.Backward(g.Nodes) {
		needed[r] = needed[r] || n.kind >= kindLoad
		if needed[r] {
			for _, a := range n.Args {
				users[a], needed[a] = append(users[a], Ref(r)), true
			}
		}
	}
	return users, needed
}

// executes reports whether the node becomes an instruction.
func (n *Node) executes() bool {
	return slices.Contains([]kind{kindInstruction, kindOutput, kindInsert, kindLoad, kindStore, kindAssign}, n.kind)
}
