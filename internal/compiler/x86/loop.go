package x86

import (
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector/lower"
)

// forBody returns a selector that puts a loop's body into a graph.
func (s *selector) forBody(l ir.Loop, g *graph) *selector {
	body := newSelector(g, l.Body, s.features, s.banks, l.Trips)
	body.inputCell = func(input, index, trip int) cell {
		return s.cellOf(s.f.Source(l.Feeds[input-len(l.State)][trip], index), 0)
	}
	return body
}

// selectAnyLoop also makes a nest of an outer loop that would not stay in the cache of decoded instructions.
func (s *selector) selectAnyLoop(v ir.Value, l ir.Loop) {
	if !lower.IsNest(l.Body) {
		if n, inner := s.plainLoop(l), s.trips > 1; inner || len(n.loop.body.nodes) <= decodedCache {
			s.refs[v] = s.add(n)
			return
		}
	}
	s.states[v] = s.selectNest(l)
}

func (s *selector) plainLoop(l ir.Loop) node {
	body := s.forBody(l, newGraph())
	n := node{kind: kindLoop, loop: &loop{trips: l.Trips, body: body.graph}}
	for i, input := range l.Body.Inputs {
		if l.Body.Uniform(input) {
			continue
		}
		n.size = sizeOf(l.Body.Nodes[input].Type)
		body.refs[input] = body.add(node{kind: kindInput, size: n.size, index: len(n.args)})
		if i < len(l.State) {
			n.args, n.loop.state = append(n.args, s.value(l.State[i])), append(n.loop.state, body.refs[input])
		} else {
			n.args = append(n.args, s.value(l.Feeds[i-len(l.State)][0]))
		}
	}
	n.loop.outputs = body.selectAll()
	return n
}

// selectNest puts the body of a loop into the kernel's own graph, between two marks, where it is cut into segments
// like any other code. The state lies in rows. It returns the state.
func (s *selector) selectNest(l ir.Loop) (state []ref) {
	body := s.forBody(l, s.graph)
	for i, input := range l.Body.Inputs {
		switch n := &l.Body.Nodes[input]; {
		case n.Class != ir.PerNonce || n.Type == ir.TypeScratch:
		case i < len(l.State):
			body.refs[input] = s.add(node{kind: kindVariable, size: sizeOf(n.Type)})
			state = append(state, body.refs[input])
			s.assign(body.refs[input], s.value(l.State[i]))
		default:
			body.refs[input] = s.value(l.Feeds[i-len(l.State)][0])
		}
	}
	s.mark(node{kind: kindBegin, index: l.Trips})
	next := body.selectAll()
	for i, r := range next {
		if r != state[i] && slices.Contains(state, r) {
			next[i] = s.whole([]ref{r}, s.nodes[r].size) // or it might be overwritten first
		}
	}
	s.mark(node{kind: kindFence})
	for i, r := range next {
		if r != state[i] {
			s.assign(state[i], r)
		}
	}
	s.mark(node{kind: kindEnd})
	return state
}

func (g *graph) assign(variable, x ref) {
	g.add(node{kind: kindAssign, size: g.nodes[variable].size, args: []ref{x}, whole: variable})
}

// mark adds a node that nothing moves across. What follows shares nothing earlier, since variables may have changed.
func (g *graph) mark(n node) {
	g.add(n)
	clear(g.shared)
}
