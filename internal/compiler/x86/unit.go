package x86

import (
	"iter"
	"slices"

	"adit/internal/compiler/ir"
	batch "adit/internal/compiler/vector"
	"adit/internal/compiler/vector/lower"
)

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

// groupLanes is how many nonces go through the whole kernel before the next ones start. With scratch memory or loops
// in loops that is a few registers' worth, so that the memory stays in the cache and a trip is brief.
func (k *kernel) groupLanes(f *ir.Func, bankSize, vector int) int {
	if bankSize == 0 && !slices.ContainsFunc(f.Nodes, func(n ir.Node) bool { return n.Op == ir.OpFetch || n.Op == ir.OpLoop && lower.IsNest(n.Body) }) {
		return batch.Lanes
	}
	narrowest := 4
	for r, n := range k.nodes {
		if k.needed[r] && (n.runs() || n.kind == kindLoop) {
			narrowest = min(narrowest, n.size)
		}
	}
	lanes := vector / narrowest
	if wider := 2 * vector / 4; wider*blockSize/vector*bankSize <= groupBytes {
		return max(lanes, wider)
	}
	return lanes
}
