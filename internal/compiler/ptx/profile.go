package ptx

import (
	"math"
	"slices"

	"adit/internal/compiler/ir"
)

// A Profile is the resources that a graph needs when it is one part of a kernel.
type Profile struct {
	usage
	liveWords int
	layers    []layer
	scratch   bool
	// LowOccupancy is set if its scratch leaves room for only one warp per warp scheduler. That cannot keep the pipes full,
	// so kernels from other streams should run beside it.
	LowOccupancy bool
}

// ProfileOf lowers a graph and counts its resources.
func ProfileOf(f *ir.Func, t Target) Profile {
	l := &lowering{Target: t, partial: true}
	f = l.lower(f) // if the tables do not fit, Estimate says so
	live, _ := liveWords(f)
	return Profile{total(t.usagesOf(f)), live, l.layers, len(f.Memories()) > 0, t.lowOccupancy(f)}
}

// lowOccupancy is false before sm_90, where co-scheduling has not been measured.
func (t Target) lowOccupancy(f *ir.Func) bool {
	threads := t.threadsOnChip(f)
	if t.PrefersSpread(f) {
		threads *= ir.RowLength
	}
	return threads/fullSMThreads == 1 && t.SM >= 90
}

// threadsFor chooses the block size. An SM has 128 registers for each of 512 threads.
func threadsFor(liveWords int) int {
	if liveWords > 150 {
		return 256
	}
	return 512
}

// blockOf is a kernel's block size, and how many blocks should fit on an SM.
func (t Target) blockOf(body *ir.Func, hasTables bool) (threads, blocks int) {
	live, peak := liveWords(body)
	switch {
	case t.MemoryBound:
		return datasetBlocks(body)
	case len(body.Memories()) > 0 && body.Spread() && liveInLoops(body) > 100: // a spill in its loop would add to the traffic
		return 256, 1
	case hasTables || len(body.Memories()) > 0 || peak <= 135: // warps that wait for memory gain more than a spill costs
		return threadsFor(live), 1
	case peak <= 160:
		return min(threadsFor(live), 384), 1
	}
	return 256, 1
}

// The constants of Estimate, fitted to timings on an H100.
const (
	// queueSlots is what it costs to pass a digest through memory to the next kernel.
	queueSlots = 300
	// exposedShare is the share of overlappable work that still adds to the time.
	exposedShare = 0.25
	// largeKernel is the size of the outermost instruction cache, in instructions.
	largeKernel = 8000
	// largeStaggered is its effective size when the halves of a block are in different phases.
	largeStaggered = 6500
	// fetchSlots is the cost, in a larger kernel, of fetching an instruction that the block runs only once.
	fetchSlots = 0.2
	// packedTableSlots is the extra cost of a lookup slot when tables are packed with rotations or bank conflicts.
	packedTableSlots = 0.1
)

// Estimate is the slots that a nonce takes in one kernel made of these parts. It is infinite if their tables do not
// fit together, or if a part that needs scratch or many registers would starve the others of threads.
func (t Target) Estimate(parts []Profile) float64 {
	var sum usage
	var layers []layer
	var serial, lookupPhase int
	for _, p := range parts {
		if len(parts) > 1 && (p.scratch || threadsFor(p.liveWords) < threadsFor(0)) {
			return math.Inf(1)
		}
		sum.add(p.usage)
		serial += p.slots()
		if p.lookups-p.alu >= shortestPhase {
			lookupPhase += p.slots()
		}
		for _, y := range p.layers {
			if !slices.Contains(layers, y) {
				layers = append(layers, y)
			}
		}
	}
	tables, err := layOutTables(layers, t.SharedBytes)
	if err != nil {
		return math.Inf(1)
	}
	slots, fetch, large := float64(serial), fetchSlots, largeKernel
	if lookupPhase > 0 && serial-lookupPhase >= shortestPhase {
		slots = float64(sum.slots()) + exposedShare*float64(serial-sum.slots())
		fetch, large = 4*fetch, largeStaggered // each half of the block fetches for itself, and they evict each other
	}
	if sum.size() > large {
		slots += fetch * float64(sum.straight+sum.looped/4)
	}
	if len(parts) > 1 && tables.packing != packings[0] {
		slots += packedTableSlots * float64(sum.lookups)
	}
	return slots + queueSlots
}
