package vector

import (
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector/lower"
)

// forBody returns a selector that puts a loop's body into a graph.
func (s *selector) forBody(l ir.Loop, g *Graph) *selector {
	body := newSelector(g, l.Body, s.target, s.banks, l.Trips)
	body.inputByte = func(input, index, trip int) uniformByte {
		return s.uniformByte(s.f.Source(l.Feeds[input-len(l.State)][trip], index), 0)
	}
	return body
}

// selectLoop selects an inner or an outer loop. A top-level loop too large for the µop cache is treated as an outer
// one.
func (s *selector) selectLoop(v ir.Value, l ir.Loop) {
	if !lower.IsOuterLoop(l.Body) {
		n, nested := s.innerLoop(l), s.trips > 1
		if nested || len(n.loop.body.Nodes) <= s.target.MaxLoop {
			s.refs[v] = s.add(n)
			return
		}
	}
	s.states[v] = s.selectOuterLoop(l)
}

func (s *selector) innerLoop(l ir.Loop) Node {
	body := s.forBody(l, NewGraph())
	n := Node{kind: kindLoop, loop: &loop{trips: l.Trips, body: body.Graph}}
	for i, input := range l.Body.Inputs {
		if l.Body.Uniform(input) {
			continue
		}
		n.size = sizeOf(l.Body.Nodes[input].Type)
		body.refs[input] = body.add(Node{kind: kindInput, size: n.size, index: len(n.Args)})
		if i < len(l.State) {
			n.Args, n.loop.state = append(n.Args, s.value(l.State[i])), append(n.loop.state, body.refs[input])
		} else {
			n.Args = append(n.Args, s.value(l.Feeds[i-len(l.State)][0]))
		}
	}
	n.loop.outputs = body.selectAll()
	return n
}

// selectOuterLoop inlines a loop's body into the kernel's graph between barriers, so that it is cut into segments like
// other code. It returns the variables that hold the state.
func (s *selector) selectOuterLoop(l ir.Loop) (state []Ref) {
	body := s.forBody(l, s.Graph)
	for i, input := range l.Body.Inputs {
		switch n := &l.Body.Nodes[input]; {
		case n.Class != ir.PerNonce || n.Type == ir.TypeScratch:
		case i < len(l.State):
			body.refs[input] = s.add(Node{kind: kindVariable, size: sizeOf(n.Type)})
			state = append(state, body.refs[input])
			s.assign(body.refs[input], s.value(l.State[i]))
		default:
			body.refs[input] = s.value(l.Feeds[i-len(l.State)][0])
		}
	}
	s.barrier(Node{kind: kindBegin, index: l.Trips})
	next := body.selectAll()
	for i, r := range next {
		if r != state[i] && slices.Contains(state, r) {
			next[i] = s.concat([]Ref{r}, s.Nodes[r].size) // a copy, since another assignment may overwrite the variable first
		}
	}
	s.barrier(Node{kind: kindFence})
	for i, r := range next {
		if r != state[i] {
			s.assign(state[i], r)
		}
	}
	s.barrier(Node{kind: kindEnd})
	return state
}

func (g *Graph) assign(variable, x Ref) {
	g.add(Node{kind: kindAssign, size: g.Nodes[variable].size, Args: []Ref{x}, dest: variable})
}

// barrier adds a node that no code moves across. It also ends value numbering, since variables may have changed.
func (g *Graph) barrier(n Node) {
	g.add(n)
	clear(g.shared)
}
