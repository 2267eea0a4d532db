package x86

import (
	"slices"

	"adit/internal/compiler/x86/asm"
)

// A graph is a kernel, or the body of a loop, as vector instructions on any number of registers.
//
// Each node has a size: the bytes that it holds for each nonce. An instruction's arguments have its own size, so a
// register holds the same nonces throughout. A value changes its size only in memory, through pieces and parts.
type graph struct {
	nodes    []node
	shared   map[nodeKey]ref
	uniforms map[string]ref

	histories map[track]history
}

// A ref names a node by its place in its graph.
type ref int32

type kind uint8

const (
	kindInstruction kind = iota
	kindUniform          // the same for every nonce
	kindInput            // row index of the kernel's inputs, or argument index of the loop
	kindOutput           // stores its argument in row index of the kernel's outputs
	kindPiece            // register index of those that hold a wider value, for the nonces of one register of this size
	kindPart             // stores its argument as piece index of the whole
	kindWhole            // a wider value, once its parts are stored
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

type node struct {
	kind  kind
	op    asm.Op
	imm   uint8
	whole ref
	size  int
	index int
	args  []ref

	uniform *pattern
	loop    *loop
	access  *access
}

type loop struct {
	trips   int
	body    *graph
	state   []ref // the body's inputs
	outputs []ref
}

type nodeKey struct {
	kind  kind
	op    asm.Op
	imm   uint8
	size  uint8
	index uint8
	args  [3]ref
}

func newGraph() *graph {
	return &graph{shared: map[nodeKey]ref{}, uniforms: map[string]ref{}, histories: map[track]history{}}
}

func (g *graph) add(n node) ref {
	g.nodes = append(g.nodes, n)
	return ref(len(g.nodes) - 1)
}

// share adds an instruction or a piece, unless the graph has it.
func (g *graph) share(n node) ref {
	key := nodeKey{kind: n.kind, op: n.op, imm: n.imm, size: uint8(n.size), index: uint8(n.index)}
	copy(key.args[:], n.args)
	r, ok := g.shared[key]
	if !ok {
		r = g.add(n)
		g.shared[key] = r
	}
	return r
}

func (g *graph) piece(wide ref, size, index int) ref {
	if n := &g.nodes[wide]; n.kind == kindWhole && g.nodes[n.args[0]].size == size {
		return g.nodes[n.args[index]].args[0]
	}
	return g.share(node{kind: kindPiece, size: size, index: index, args: []ref{wide}})
}

// whole makes a wider value of its pieces.
func (g *graph) whole(pieces []ref, size int) ref {
	parts, whole := make([]ref, len(pieces)), ref(len(g.nodes)+len(pieces))
	for i, piece := range pieces {
		parts[i] = g.add(node{kind: kindPart, size: size, index: i, args: []ref{piece}, whole: whole})
	}
	return g.add(node{kind: kindWhole, size: size * len(pieces), args: parts})
}

// users lists, for each node, those that read it and that are needed: by the roots, or for their effect.
func (g *graph) users(roots []ref) (users [][]ref, needed []bool) {
	users, needed = make([][]ref, len(g.nodes)), make([]bool, len(g.nodes))
	for _, r := range roots {
		needed[r] = true
	}
	for r, n := range slices.Backward(g.nodes) {
		if needed[r] = needed[r] || n.kind >= kindLoad; needed[r] {
			for _, a := range n.args {
				users[a], needed[a] = append(users[a], ref(r)), true
			}
		}
	}
	return users, needed
}

// runs reports whether the node is an instruction or a store.
func (n *node) runs() bool {
	return slices.Contains([]kind{kindInstruction, kindOutput, kindPart, kindLoad, kindStore, kindAssign}, n.kind)
}
