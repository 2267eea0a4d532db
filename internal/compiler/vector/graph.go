package x86

import (
	"slices"

	"adit/internal/compiler/x86/asm"
)

// A Graph is a kernel, or the body of a loop, as vector instructions on any number of registers.
//
// Each node has a size: the bytes that it holds for each nonce. An instruction's arguments have its own size, so a
// register holds the same nonces throughout. A value changes its size only in memory, through pieces and parts.
type Graph struct {
	Nodes    []Node
	shared   map[nodeKey]Ref
	uniforms map[string]Ref

	lastAccesses map[aliasClass]lastAccess
}

// A Ref names a node by its place in its graph.
type Ref int32

type kind uint8

const (
	kindInstruction kind = iota
	kindUniform          // the same for every nonce
	kindInput            // row index of the kernel's inputs, or argument index of the loop
	kindOutput           // stores its argument in row index of the kernel's outputs
	kindExtract          // register index of those that hold a wider value, for the nonces of one register of this size
	kindInsert           // stores its argument as piece index of the whole
	kindConcat           // a wider value, once its parts are stored
	kindLoop             // its arguments are the state, then the values that every trip reads
	kindResult           // word index of a loop's last state

	// The rest are kept even if nothing reads them.

	kindLoad  // a register of blocks from scratch memory
	kindStore // stores its second argument there

	kindVariable // a row with a word of a nest's state
	kindAssign   // stores its argument in the variable that is its whole
	kindBegin    // marks the start of a nest of index trips
	kindFence    // marks the point from which variables are assigned
	kindEnd      // marks the end of the nest
)

type Node struct {
	kind  kind
	Op    asm.Op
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
	op    asm.Op
	imm   uint8
	size  uint8
	index uint8
	args  [3]Ref
}

func newGraph() *Graph {
	return &Graph{shared: map[nodeKey]Ref{}, uniforms: map[string]Ref{}, lastAccesses: map[aliasClass]lastAccess{}}
}

func (g *Graph) add(n Node) Ref {
	g.Nodes = append(g.Nodes, n)
	return Ref(len(g.Nodes) - 1)
}

// share adds an instruction or a piece, unless the graph has it.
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

// concat makes a wider value of its pieces.
func (g *Graph) concat(pieces []Ref, size int) Ref {
	parts, whole := make([]Ref, len(pieces)), Ref(len(g.Nodes)+len(pieces))
	for i, piece := range pieces {
		parts[i] = g.add(Node{kind: kindInsert, size: size, index: i, Args: []Ref{piece}, dest: whole})
	}
	return g.add(Node{kind: kindConcat, size: size * len(pieces), Args: parts})
}

// users lists, for each node, those that read it and that are needed: by the roots, or for their effect.
func (g *Graph) users(roots []Ref) (users [][]Ref, needed []bool) {
	users, needed = make([][]Ref, len(g.Nodes)), make([]bool, len(g.Nodes))
	for _, r := range roots {
		needed[r] = true
	}
	for r, n := range slices.Backward(g.Nodes) {
		if needed[r] = needed[r] || n.kind >= kindLoad; needed[r] {
			for _, a := range n.Args {
				users[a], needed[a] = append(users[a], Ref(r)), true
			}
		}
	}
	return users, needed
}

// executes reports whether the node is an instruction or a store.
func (n *Node) executes() bool {
	return slices.Contains([]kind{kindInstruction, kindOutput, kindInsert, kindLoad, kindStore, kindAssign}, n.kind)
}
