package device

import (
	"time"

	"adit/internal/compiler/ir"
)

const (
	// maxGap is past any use: a wider one would make a hash take minutes.
	maxGap = 16
	// maxSteps is how many steps a hash may grow to for the sake of a larger batch: about half a second on a GPU.
	maxSteps = 1 << 19
)

// A ScratchBudget is the memory that a device can give to scratch, and the nonces that it would keep in it at once.
type ScratchBudget struct {
	Bytes       uint64
	Least, Most uint64 // its smallest batch, and the one that keeps it busy
}

// LookupGap chooses the time-memory trade-off for a scratch, which is described at a gap of 1. A wider gap lets more nonces run
// at once, and makes each take longer. If not even the smallest batch can be made to fit, it is the widest.
func (b ScratchBudget) LookupGap(whole ir.Memory) int {
	if whole.Gap == 0 {
		return 1
	}
	best, bestRate := min(maxGap, int(whole.Cells)), 0.0
	for gap := uint64(1); gap <= min(maxGap, uint64(whole.Cells)); gap *= 2 {
		nonces := min(b.Bytes/(whole.Bytes()/gap), b.Most)
		// For each cell there is a step to make it, the gap's steps to use it, and a wait for memory of about one more.
		rate := float64(nonces) / float64(gap+2)
		shortEnough := uint64(whole.Cells)*(gap+1) <= maxSteps
		if nonces >= b.Least && (bestRate == 0 || shortEnough && rate > bestRate) {
			best, bestRate = int(gap), rate
		}
	}
	return best
}

// Latency is about the longest that one hash takes on any device, by the steps that its scratch needs.
func Latency(m ir.Memory) time.Duration {
	const step = 2 * time.Microsecond
	gap := time.Duration(max(m.Gap, 1))
	return time.Duration(m.Cells) * gap * (gap + 2) * step
}
