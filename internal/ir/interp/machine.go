// Package interp runs a graph in plain Go. It defines what each operation means, checks every share, and is the
// device of last resort.
package interp

import "adit/internal/ir"

// A Machine runs one graph on a fixed number of lanes, and is not safe for concurrent use.
//
// A value is a slice with one element a lane. A block has two: the low halves of all lanes, then the high halves.
type Machine struct {
	steps   []step
	inputs  [][]uint64
	outputs [][]uint64
}

type step struct {
	node   *ir.Node
	dst    []uint64
	args   [][]uint64
	loop   *loopRunner
	memory []uint64 // of a load or a store
}

// New prepares a machine. Storage is reused once a value is dead, so that many lanes still fit in the cache.
func New(f *ir.Func, lanes int) *Machine { return newMachine(f, lanes, memories{}) }

func newMachine(f *ir.Func, lanes int, scratch memories) *Machine {
	m := &Machine{}
	values := make([][]uint64, len(f.Nodes))
	loops := map[ir.Value]*loopRunner{}
	constants := map[uint64][]uint64{}
	free := map[int][][]uint64{}
	uses := f.Uses()
	for v := range f.Nodes {
		n := &f.Nodes[v]
		size := lanes * elements(n.Type)
		switch n.Op {
		case ir.OpInput, ir.OpScratch:
			values[v] = make([]uint64, size)
			continue
		case ir.OpConst:
			if constants[n.Imm] == nil {
				constants[n.Imm] = make([]uint64, size)
				Fill(constants[n.Imm], n.Imm)
			}
			values[v] = constants[n.Imm]
			continue
		case ir.OpResult:
			values[v] = loops[n.Args[0]].state[n.Imm]
			continue
		}
		s := step{node: n, args: make([][]uint64, len(n.Args))}
		for i, a := range n.Args {
			s.args[i] = values[a]
		}
		if n.Op == ir.OpLoad || n.Op == ir.OpStore {
			s.memory = scratch.of(n.Memory, lanes)
		}
		if spare := free[size]; n.Op == ir.OpLoop {
			s.loop = newLoopRunner(n.Loop(), lanes, scratch)
			loops[ir.Value(v)] = s.loop
		} else if len(spare) > 0 {
			s.dst, free[size] = spare[len(spare)-1], spare[:len(spare)-1]
		} else {
			s.dst = make([]uint64, size)
		}
		values[v] = s.dst
		m.steps = append(m.steps, s)
		for _, a := range n.Args {
			if uses[a]--; uses[a] == 0 && f.Nodes[a].Op != ir.OpInput && f.Nodes[a].Op != ir.OpConst && f.Nodes[a].Op != ir.OpResult {
				free[len(values[a])] = append(free[len(values[a])], values[a])
			}
		}
	}
	for _, v := range f.Inputs {
		m.inputs = append(m.inputs, values[v])
	}
	for _, v := range f.Outputs {
		m.outputs = append(m.outputs, values[v])
	}
	return m
}

func elements(t ir.Type) int {
	if t == ir.TypeBlock {
		return 2
	}
	return 1
}

// Fill gives every lane the same number.
func Fill(value []uint64, x uint64) {
	for i := range value {
		value[i] = x
	}
}

// Input is where to put input i. Run leaves it as it is.
func (m *Machine) Input(i int) []uint64 { return m.inputs[i] }

// Output is where Run leaves output i.
func (m *Machine) Output(i int) []uint64 { return m.outputs[i] }

// Run evaluates the graph.
func (m *Machine) Run() {
	for i := range m.steps {
		switch s := &m.steps[i]; {
		case s.loop != nil:
			s.loop.run(s.args)
		case s.memory != nil:
			s.access()
		default:
			Apply(s.node, s.dst, s.args)
		}
	}
}

type loopRunner struct {
	trips int
	body  *Machine
	state [][]uint64 // apart from the body's inputs, which its outputs may alias
}

func newLoopRunner(l ir.Loop, lanes int, scratch memories) *loopRunner {
	r := &loopRunner{trips: l.Trips, body: newMachine(l.Body, lanes, scratch)}
	for _, o := range r.body.outputs {
		r.state = append(r.state, make([]uint64, len(o)))
	}
	return r
}

func (r *loopRunner) run(args [][]uint64) {
	state, feeds := args[:len(r.state)], args[len(r.state):]
	for trip := range r.trips {
		for i, input := range r.body.inputs {
			if i < len(state) {
				copy(input, state[i])
			} else {
				copy(input, feeds[(i-len(state))*r.trips+trip])
			}
		}
		r.body.Run()
		for i, o := range r.body.outputs {
			copy(r.state[i], o)
		}
		state = r.state
	}
}
