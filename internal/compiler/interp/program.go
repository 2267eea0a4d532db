package interp

import (
	"slices"

	"adit/internal/compiler/ir"
)

// A Program is a graph laid out for a fixed number of lanes. It is a small fraction of the graph's size and does not
// keep the graph alive. Any number of machines can share it.
type Program struct {
	routine
	lanes     int
	storage   uint32 // numbers that a machine needs
	constants map[uint64]span
}

// A span is where a machine's storage has a value.
type span struct{ start, end uint32 }

// A routine is a graph or the body of a loop.
type routine struct {
	steps           []step
	args            []span       // of each step in turn
	loops           []loop       // likewise
	scalars         []scalarStep // likewise
	inputs, outputs []span
}

type step struct {
	node *ir.Node // without its arguments, so that equal operations share one; nil for a run of scalar steps
	dst  span
	args int // or the length of that run
}

type loop struct {
	body  routine
	state []span // apart from the body's inputs, which its outputs may alias
}

// Compile lays a graph out. Storage is reused once a value is dead, so that many lanes still fit in the cache.
func Compile(f *ir.Func, lanes int) *Program {
	l := layout{&Program{lanes: lanes, constants: map[uint64]span{}}, map[operation]*ir.Node{}}
	l.Program.routine = l.routine(f)
	return l.Program
}

type layout struct {
	*Program
	operations map[operation]*ir.Node
}

// An operation is what a step reads of its node.
type operation struct {
	op     ir.Op
	typ    ir.Type
	imm    uint64
	memory ir.Memory
	sbox   *ir.SBox
	matrix *ir.Matrix
	table  *ir.Table
}

func (l layout) operation(n *ir.Node) *ir.Node {
	key := operation{n.Op, n.Type, n.Imm, n.Memory, n.SBox, n.Matrix, n.Table}
	shared := l.operations[key]
	if shared == nil {
		shared = new(*n)
		shared.Args, shared.Body, l.operations[key] = nil, nil, shared
	}
	return shared
}

func (l layout) reserve(t ir.Type) span {
	start := l.storage
	l.storage += uint32(l.lanes * elements(t))
	return span{start, l.storage}
}

func (l layout) routine(f *ir.Func) routine {
	values, uses := make([]span, len(f.Nodes)), f.Uses()
	var r routine
	states := map[ir.Value][]span{}
	var free [3][]span // by elements
	for v := range f.Nodes {
		n := &f.Nodes[v]
		switch spare := &free[elements(n.Type)]; {
		case n.Op == ir.OpConst:
			if _, ok := l.constants[n.Imm]; !ok {
				l.constants[n.Imm] = l.reserve(n.Type)
			}
			values[v] = l.constants[n.Imm]
		case n.Op == ir.OpResult:
			values[v] = states[n.Args[0]][n.Imm]
		case n.Op == ir.OpLoop:
			r.loops = append(r.loops, l.loop(n.Body))
			states[ir.Value(v)] = r.loops[len(r.loops)-1].state
		case runs(n) && len(*spare) > 0:
			values[v], *spare = (*spare)[len(*spare)-1], (*spare)[:len(*spare)-1]
		default:
			values[v] = l.reserve(n.Type)
		}
		if !runs(n) {
			continue
		}
		l.addStep(&r, n, values[v], values)
		for _, a := range n.Args {
			if uses[a]--; uses[a] == 0 && runs(&f.Nodes[a]) {
				spare := &free[elements(f.Nodes[a].Type)]
				*spare = append(*spare, values[a])
			}
		}
	}
	for _, v := range f.Inputs {
		r.inputs = append(r.inputs, values[v])
	}
	for _, v := range f.Outputs {
		r.outputs = append(r.outputs, values[v])
	}
	// Growing by appending left up to a quarter spare.
	r.steps, r.args, r.scalars = slices.Clone(r.steps), slices.Clone(r.args), slices.Clone(r.scalars)
	return r
}

func (l layout) addStep(r *routine, n *ir.Node, dst span, values []span) {
	if l.lanes > 1 || !isScalar(n) {
		r.steps = append(r.steps, step{l.operation(n), dst, len(n.Args)})
		for _, a := range n.Args {
			r.args = append(r.args, values[a])
		}
		return
	}
	if len(r.steps) == 0 || r.steps[len(r.steps)-1].node != nil {
		r.steps = append(r.steps, step{})
	}
	r.steps[len(r.steps)-1].args++
	a, b := values[n.Args[0]], values[n.Args[len(n.Args)-1]]
	r.scalars = append(r.scalars, scalarStep{n.Op, uint8(n.Imm), uint8(n.Type.Bits()), dst.start, a.start, b.start})
}

func (l layout) loop(body *ir.Func) loop {
	laidOut := loop{body: l.routine(body)}
	for _, o := range body.Outputs {
		laidOut.state = append(laidOut.state, l.reserve(body.Nodes[o].Type))
	}
	return laidOut
}

// runs reports whether a node is a step.
func runs(n *ir.Node) bool {
	return n.Op != ir.OpInput && n.Op != ir.OpConst && n.Op != ir.OpScratch && n.Op != ir.OpResult
}

func elements(t ir.Type) int {
	if t == ir.TypeBlock {
		return 2
	}
	return 1
}
