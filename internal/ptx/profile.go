package ptx

import (
	"math"
	"slices"

	"adit/internal/ir"
	"adit/internal/ir/opt"
)

// A Profile is what a graph asks of a card for each nonce. Time is counted in slots: one instruction of one lane on
// an integer pipe.
type Profile struct {
	arithmetic int // slots on the busier integer pipe
	lookups    int // slots in shared memory
	straight   int // instructions outside loops
	looped     int // instructions in loops' bodies
	liveWords  int
	layers     []layer
}

// ProfileOf lowers a graph as a part of a longer kernel, and counts.
func ProfileOf(f *ir.Func, t Target) Profile {
	t.Tuning.Whole = 0
	l := &lowering{Target: t}
	f = opt.Run(f, l.passes()) // if the tables do not fit, Estimate says so
	p := Profile{liveWords: liveWords(f), layers: l.layers}
	var alu, multiplier int
	var count func(f *ir.Func, trips int, size *int)
	count = func(f *ir.Func, trips int, size *int) {
		for v, cost := range balancePipes(f, t.Tuning) {
			switch n := &f.Nodes[v]; {
			case f.Uniform(ir.Value(v)):
				continue
			case n.Op == ir.OpLoop:
				count(n.Body, int(n.Imm), &p.looped)
			case n.Op == ir.OpLookup:
				*size++
				p.lookups += trips * n.Type.Size() / 2
			}
			*size += cost.alu + cost.multiplier
			alu, multiplier = alu+trips*cost.alu, multiplier+trips*cost.multiplier
		}
	}
	count(f, 1, &p.straight)
	p.arithmetic = max(alu, multiplier)
	return p
}

// The constants of Estimate, fitted to timings on an H100.
const (
	// queueSlots is what it costs to pass a digest through memory to the next kernel.
	queueSlots = 300
	// unhidden is the share of the lesser kind of work that shows although it runs beside the greater.
	unhidden = 0.2
	// cachedInstructions is the size of the instruction cache that a few multiprocessors share. Past it, each
	// instruction takes fetchSlots of a block's time to arrive, for each group of warps that wants it.
	cachedInstructions = 8000
	fetchSlots         = 384
	// crampedSlots is the cost of packing the tables of one kind more tightly than they would lie alone.
	crampedShare = 0.05
)

// Estimate is the slots that a nonce takes in one kernel made of these graphs in turn. It is infinite if their tables
// do not fit together.
func (t Target) Estimate(parts []Profile) float64 {
	var sum Profile
	var alone float64
	for _, p := range parts {
		sum.arithmetic, sum.lookups = sum.arithmetic+p.arithmetic, sum.lookups+p.lookups
		sum.straight, sum.looped = sum.straight+p.straight, sum.looped+p.looped
		sum.liveWords = max(sum.liveWords, p.liveWords)
		for _, y := range p.layers {
			if !slices.Contains(sum.layers, y) {
				sum.layers = append(sum.layers, y)
			}
		}
		alone += float64(max(p.arithmetic, p.lookups))
	}
	tables, err := layOut(sum.layers, t.SharedBytes)
	if err != nil {
		return math.Inf(1)
	}
	best := float64(max(sum.arithmetic, sum.lookups))
	slots := best + unhidden*(alone-best)
	inStep := threadsFor(sum.liveWords)
	if alone-best > phaseCost {
		inStep /= 2
	}
	if sum.straight+sum.looped > cachedInstructions {
		slots += float64(sum.straight) * max(fetchSlots/float64(inStep)-1, 0.1)
	}
	if inStep < 256 {
		slots = max(slots, alone)
	}
	if len(parts) > 1 && tables.packing != packings[0] {
		slots += crampedShare * float64(sum.lookups)
	}
	return slots + queueSlots
}
