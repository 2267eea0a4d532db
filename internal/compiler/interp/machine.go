// Package interp runs a graph in plain Go. It defines what each operation means, does each job's uniform work, and
// is the last resort for mining and for checking shares.
package interp

import "adit/internal/compiler/ir"

// A Machine runs one graph on a fixed number of lanes, and is not safe for concurrent use.
//
// A value is a slice with one element a lane. A block has two: the low halves of all lanes, then the high halves.
type Machine struct {
	Dataset *ir.Dataset // for a graph that reads one

	program  *Program
	storage  []uint64
	args     [][]uint64 // of the step in hand
	memories memories
}

// New prepares a machine with a program of its own.
func New(f *ir.Func, lanes int) *Machine { return Compile(f, lanes).NewMachine() }

// NewMachine allocates the storage that the program runs in.
func (p *Program) NewMachine() *Machine {
	m := &Machine{program: p, storage: make([]uint64, p.storage), memories: memories{}}
	for x, s := range p.constants {
		Fill(m.value(s), x)
	}
	return m
}

func (m *Machine) value(s span) []uint64 { return m.storage[s.start:s.end:s.end] }

func (m *Machine) move(to, from span) {
	if to.end-to.start == 1 { // a call of copy takes several times as long
		m.storage[to.start] = m.storage[from.start]
	} else {
		copy(m.value(to), m.value(from))
	}
}

// Fill gives every lane the same number.
func Fill(value []uint64, x uint64) {
	for i := range value {
		value[i] = x
	}
}

// Input is where to put input i. Run leaves it as it is.
func (m *Machine) Input(i int) []uint64 { return m.value(m.program.inputs[i]) }

// Output is where Run leaves output i.
func (m *Machine) Output(i int) []uint64 { return m.value(m.program.outputs[i]) }

// Outputs is how many outputs the graph has.
func (m *Machine) Outputs() int { return len(m.program.outputs) }

// Run evaluates the graph.
func (m *Machine) Run() { m.run(&m.program.routine) }

func (m *Machine) run(r *routine) {
	spans, loops, scalars := r.args, r.loops, r.scalars
	for _, s := range r.steps {
		if s.node == nil {
			runScalars(scalars[:s.args], m.storage)
			scalars = scalars[s.args:]
			continue
		}
		own := spans[:s.args]
		spans = spans[s.args:]
		if s.node.Op == ir.OpLoop {
			m.repeat(&loops[0], int(s.node.Imm), own)
			loops = loops[1:]
			continue
		}
		if len(own) > len(m.args) {
			m.args = make([][]uint64, len(own))
		}
		args := m.args[:len(own)]
		for i, a := range own {
			args[i] = m.value(a)
		}
		switch s.node.Op {
		case ir.OpLoad, ir.OpStore, ir.OpXorStore, ir.OpLoadHead:
			m.memories.access(s.node, m.value(s.dst), args)
		case ir.OpPrefetch, ir.OpKeepHead:
		case ir.OpFetch:
			fetch(m.Dataset, s.node, m.value(s.dst), args[0])
		default:
			Apply(s.node, m.value(s.dst), args)
		}
	}
}

func (m *Machine) repeat(l *loop, trips int, args []span) {
	state, feeds := args[:len(l.state)], args[len(l.state):]
	for trip := range trips {
		for i, input := range l.body.inputs {
			if i < len(state) {
				m.move(input, state[i])
			} else {
				m.move(input, feeds[(i-len(state))*trips+trip])
			}
		}
		m.run(&l.body)
		for i, o := range l.body.outputs {
			m.move(l.state[i], o)
		}
		state = l.state
	}
}
