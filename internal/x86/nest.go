package x86

import (
	"iter"
	"slices"

	"adit/internal/ir"
)

// selectNest puts the body of a loop that has loops or scratch memory into the kernel's own graph, between two
// marks. The state lies in rows. It returns the state.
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

// A unit is the routines that one call runs: a single one, or those of a nest.
type unit struct {
	routines []*routine
	trips    int // of a nest, or else 0
}

// gather makes units of the routines of some segments.
func gather(segments []segment, routines []*routine) (units []unit) {
	for i, s := range segments {
		if i == 0 || s.nest == nil || s.nest != segments[i-1].nest {
			units = append(units, unit{})
		}
		u := &units[len(units)-1]
		if u.routines = append(u.routines, routines[i]); s.nest != nil {
			u.trips = s.nest.index
		}
	}
	return units
}

// steps yields the unit's steps, with or without the bodies of its plain loops.
func (u unit) steps(withLoops bool) iter.Seq[*step] {
	var lists [][]step
	for _, r := range u.routines {
		if lists = append(lists, r.enter, r.leave); withLoops || r.trips == 0 {
			lists = append(lists, r.body)
		}
	}
	return pointers(lists...)
}

// cycles is how long a unit, or one trip of a nest, takes for so many nonces in the model.
func (u unit) cycles(lanes, vector int) (cycles int) {
	for _, r := range u.routines {
		cycles += lanes / r.lanes(vector) * r.cycles * max(r.trips, 1)
	}
	return cycles
}

// groupBytes is the most scratch memory that a group is widened to: half of a core's second cache.
const groupBytes = 512 << 10

// groupLanes is how many nonces go through the whole kernel before the next ones start. With a nest or scratch memory
// that is a few registers' worth, so that they stay in the cache.
func (k *kernel) groupLanes(bankSize, vector int) int {
	narrowest, grouped := 4, bankSize > 0
	for r, n := range k.nodes {
		if k.needed[r] && (n.runs() || n.kind == kindLoop) {
			narrowest = min(narrowest, n.size)
		}
		grouped = grouped || n.kind == kindBegin
	}
	if !grouped {
		return RowLanes
	}
	lanes := vector / narrowest
	if wider := 2 * vector / 4; wider*blockSize/vector*bankSize <= groupBytes {
		return max(lanes, wider)
	}
	return lanes
}
