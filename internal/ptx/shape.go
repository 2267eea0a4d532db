package ptx

import (
	"slices"

	"adit/internal/ir"
	"adit/internal/ir/opt"
)

const (
	registerFile = 1 << 16
	// spareRegisters is what ptxas needs beyond the live values, for addresses and for loads in flight.
	spareRegisters = 24
	// cachedCost is the most straight code that runs at full speed from the instruction cache nearest to the warps.
	cachedCost = 2500
	// phaseCost is the least arithmetic between lookups that is worth running beside another warp's lookups.
	phaseCost = 1500
)

// threadsFor is the largest block whose threads can keep their values in registers.
func threadsFor(liveWords int) int {
	if liveWords > 200 {
		return 256
	}
	return 512
}

// liveWords is the most per-nonce words that are live at once, in the order of the nodes.
func liveWords(f *ir.Func) (most int) {
	uses, live := f.Uses(), 0
	size := func(v ir.Value) int {
		if f.Uniform(v) || f.Nodes[v].Type.Size() < 4 {
			return 0
		}
		return wordsIn(f.Nodes[v].Type)
	}
	for _, v := range f.Inputs {
		if uses[v] > 0 {
			live += size(v)
		}
	}
	for v, n := range f.Nodes {
		for _, a := range n.Args {
			if uses[a]--; uses[a] == 0 {
				live -= size(a)
			}
		}
		if n.Op != ir.OpInput {
			live += size(ir.Value(v))
		}
		most = max(most, live)
		if n.Op == ir.OpLoop {
			most = max(most, live+liveWords(n.Body))
		}
	}
	return most
}

// A rhythm says where the warps of a block wait for each other.
//
// Warps that drift apart in a long kernel each fetch their own instructions, which costs up to a quarter of the speed,
// so they meet once for each nonce. If the kernel has phases of lookups and phases of arithmetic, they meet at each
// change of phase, and half of the block runs one phase behind the other: then both units are always busy.
type rhythm struct {
	barriers  []ir.Value // the nodes that a barrier stands before
	staggered bool
}

func rhythmOf(f *ir.Func, t Tuning) rhythm {
	looksUp := func(n ir.Node) bool { return n.Op == ir.OpLookup }
	var lookups []ir.Value
	var gaps []int // the cost before each lookup
	cost := 0
	for v, n := range f.Nodes {
		if looksUp(n) || n.Body != nil && slices.ContainsFunc(n.Body.Nodes, looksUp) {
			lookups, gaps, cost = append(lookups, ir.Value(v)), append(gaps, cost), 0
		} else {
			cost += opt.NodeCost(f, ir.Value(v))
		}
	}
	var r rhythm
	for i, v := range lookups {
		if i == 0 {
			gaps[0] += cost // the kernel is a loop
		}
		if gaps[i] >= phaseCost && t.Sync > 1 {
			r.barriers = append(r.barriers, lookups[(i+len(lookups)-1)%len(lookups)]+1, v)
		}
	}
	if r.staggered = len(r.barriers) > 0; !r.staggered && opt.Cost(f) > cachedCost && t.Sync > 0 {
		r.barriers = []ir.Value{0}
	}
	return r
}
