package device

import "time"

// NonceSpace is the number of nonces in one header.
const NonceSpace = 1 << 32

const (
	// queueTime is how much work a device has queued, in all of its ranges together. It is the longest that a new
	// job waits, and leaves room under 25 ms for building the job's header and for noise in the measured speed.
	// Each range costs the host a wake-up, so it is no shorter.
	queueTime = 19 * time.Millisecond

	// longestQueue is the same for ranges of a fixed count, which are cut where they would last longer. Windows ends a
	// kernel after 2 s.
	longestQueue = 150 * time.Millisecond

	// rangeCandidates is the most candidates that a range is expected to yield, however easy the target.
	rangeCandidates = 256

	maxCount = 1 << 31
)

// Size is how many nonces a device wants in its next range.
type Size struct{ count uint32 }

// For returns the count for a range with the given limit: fewer than usual if the limit would let a flood through.
func (s Size) For(limit uint32) uint32 {
	return uint32(min(uint64(s.count), rangeCandidates*NonceSpace/(uint64(limit)+1)))
}

// A Pacer sizes ranges from the speed of earlier ones. One that comes from a search of like speed starts at full size.
type Pacer struct {
	FixedCount uint32 // if it is not 0, ranges have up to so many nonces
	shape      Shape
	rate       float64
}

// Rate is the nonces a second, or 0 before the first range has ended.
func (p *Pacer) Rate() float64 { return p.rate }

func (p *Pacer) size() Size {
	if p.FixedCount != 0 && !p.shape.Solver {
		return Size{min(p.FixedCount, p.countFor(longestQueue))}
	}
	return Size{p.countFor(queueTime)}
}

// countFor is the size of the ranges that together take so long.
func (p *Pacer) countFor(queue time.Duration) uint32 {
	count := uint32(min(p.rate*queue.Seconds()/float64(p.shape.Depth), maxCount))
	return max(count/p.shape.Granule, 1) * p.shape.Granule
}

// observe takes the time that a range spent in the queue, and the nonces that were finished meanwhile. Their ratio
// is the device's speed whether it runs its ranges in turn or side by side.
func (p *Pacer) observe(nonces uint64, elapsed time.Duration) {
	if elapsed <= 0 { // Windows' clock moves in steps of up to 16 ms, so this says only that the range was short
		elapsed = queueTime / 2
	}
	rate := float64(nonces) / elapsed.Seconds()
	if rate > 4*p.rate {
		// The first ranges are so small that they measure mostly overhead, so each is far faster than the last.
		p.rate = rate
	} else {
		p.rate += (rate - p.rate) / 4
	}
}
