package ptx

import (
	"math"
	"slices"

	"adit/internal/compiler/ir"
)

// A Profile is what a graph asks of a card, as a part of a kernel.
type Profile struct {
	load
	liveWords int
	layers    []layer
	scratch   bool
	// LowOccupancy is set if its scratch leaves room for one warp on each quarter of a multiprocessor. That cannot keep
	// the pipes full, but the kernels before and after it can, from the other stream.
	LowOccupancy bool
}

// ProfileOf lowers a graph and counts.
func ProfileOf(f *ir.Func, t Target) Profile {
	l := &lowering{Target: t, partial: true}
	f = l.lower(f) // if the tables do not fit, Estimate says so
	return Profile{total(t.loadsOf(f)), liveWords(f), l.layers, len(f.Memories()) > 0, t.lowOccupancy(f)}
}

// lowOccupancy leaves out older cards, on which it has not been measured.
func (t Target) lowOccupancy(f *ir.Func) bool {
	threads := t.threadsOnChip(f)
	if t.PrefersSpread(f) {
		threads *= ir.RowLength
	}
	return threads/fullWidth == 1 && t.SM >= 90
}

// threadsFor is the size of a block. A multiprocessor has 128 registers for each of 512 threads.
func threadsFor(liveWords int) int {
	if liveWords > 150 {
		return 256
	}
	return 512
}

// The constants of Estimate, fitted to timings on an H100.
const (
	// queueSlots is what it costs to pass a digest through memory to the next kernel.
	queueSlots = 300
	// unhidden is the share of the work that could run beside other work, and still shows.
	unhidden = 0.25
	// largeKernel is the size of the last instruction cache, in instructions.
	largeKernel = 8000
	// largeStaggered is what that holds of a kernel whose halves are in different phases.
	largeStaggered = 6500
	// fetchSlots is what it costs, in a larger kernel, to fetch an instruction that a whole block then runs just once.
	fetchSlots = 0.2
	// crampedSlots is the cost of a lookup's slot where tables are so many that they must be rotated or conflict.
	crampedSlots = 0.1
)

// Estimate is the slots that a nonce takes in one kernel made of these parts. It is infinite if their tables do not
// fit together, or if a part that needs scratch or many registers would starve the others of threads.
func (t Target) Estimate(parts []Profile) float64 {
	var sum load
	var layers []layer
	var inTurn, lookupPhase int
	for _, p := range parts {
		if len(parts) > 1 && (p.scratch || threadsFor(p.liveWords) < threadsFor(0)) {
			return math.Inf(1)
		}
		sum.add(p.load)
		if inTurn += p.slots(); p.lookups-p.alu >= shortestPhase {
			lookupPhase += p.slots()
		}
		for _, y := range p.layers {
			if !slices.Contains(layers, y) {
				layers = append(layers, y)
			}
		}
	}
	tables, err := layOut(layers, t.SharedBytes)
	if err != nil {
		return math.Inf(1)
	}
	slots, fetch, large := float64(inTurn), fetchSlots, largeKernel
	if lookupPhase > 0 && inTurn-lookupPhase >= shortestPhase {
		slots = float64(sum.slots()) + unhidden*float64(inTurn-sum.slots())
		fetch, large = 4*fetch, largeStaggered // each half of the block fetches for itself, and they evict each other
	}
	if sum.size() > large {
		slots += fetch * float64(sum.straight+sum.looped/4)
	}
	if len(parts) > 1 && tables.packing != packings[0] {
		slots += crampedSlots * float64(sum.lookups)
	}
	return slots + queueSlots
}
