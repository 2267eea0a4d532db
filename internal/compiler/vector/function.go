package x86

import (
	"iter"
	"slices"

	"adit/internal/compiler/ir"
	batch "adit/internal/compiler/vector"
	"adit/internal/compiler/vector/lower"
)

// A Function is the routines that one call runs: a single one, or those of a nest.
type Function struct {
	Routines []*Routine
	trips    int // of a nest, or else 0
}

// groupFunctions makes units of the routines of some segments.
func groupFunctions(segments []segment, routines []*Routine) (functions []Function) {
	for i, s := range segments {
		if i == 0 || s.outer == nil || s.outer != segments[i-1].outer {
			functions = append(functions, Function{})
		}
		u := &functions[len(functions)-1]
		if u.Routines = append(u.Routines, routines[i]); s.outer != nil {
			u.trips = s.outer.index
		}
	}
	return functions
}

// steps yields the unit's steps, with or without the bodies of its plain loops.
func (u Function) steps(withLoops bool) iter.Seq[*Inst] {
	var lists [][]Inst
	for _, r := range u.Routines {
		if lists = append(lists, r.Prologue, r.Epilogue); withLoops || r.Trips == 0 {
			lists = append(lists, r.Body)
		}
	}
	return pointers(lists...)
}

// cycles is how long a unit, or one trip of a nest, takes for so many nonces in the model.
func (u Function) cycles(lanes, vectorBytes int) (cycles int) {
	for _, r := range u.Routines {
		cycles += lanes / r.Lanes(vectorBytes) * r.cycles * max(r.Trips, 1)
	}
	return cycles
}

// groupBytes is the most scratch memory that a group is widened to: half of a core's second cache.
const groupBytes = 512 << 10

// groupLanes is how many nonces go through the whole kernel before the next ones start. With scratch memory or loops
// in loops that is a few registers' worth, so that the memory stays in the cache and a trip is brief.
func (k *Kernel) groupLanes(f *ir.Func, bankSize, vectorBytes int) int {
	if bankSize == 0 && !slices.ContainsFunc(f.Nodes, func(n ir.Node) bool { return n.Op == ir.OpFetch || n.Op == ir.OpLoop && lower.IsNest(n.Body) }) {
		return batch.Lanes
	}
	narrowest := 4
	for r, n := range k.Nodes {
		if k.needed[r] && (n.executes() || n.kind == kindLoop) {
			narrowest = min(narrowest, n.size)
		}
	}
	lanes := vectorBytes / narrowest
	if wider := 2 * vectorBytes / 4; wider*ChunkBytes/vectorBytes*bankSize <= groupBytes {
		return max(lanes, wider)
	}
	return lanes
}
