package gpusolver

import (
	"fmt"

	"adit/internal/algo/equihash"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/ptx"
)

const (
	wordBytes = 4
	warpLanes = ir.WarpLanes
	// slotsPerThread is a thread's share of an average bucket. More would not fit in its registers.
	slotsPerThread = 8
	maxThreads     = 1024
)

// A layout is how one nonce's layers lie in global memory, and how blocks divide them up.
//
// Layer h holds the sums of trees of height h, whose first h digits are zero. The top bits of the next digit choose a
// sum's bucket, and the rest of that digit is its key. A block finds the collisions in one bucket and writes one segment
// of the next layer, sorted by bucket. So a bucket consists of one run from each segment. A position is an index in a
// segment, and a slot is an index in a bucket.
type layout struct {
	equihash.Params
	bucketBits int
	threads    int // per block, in the kernels that find collisions
	layers     []layer
	words      int // for a nonce
}

// A layer's parts are offsets in words from the start of its nonce's memory.
type layer struct {
	slots  int // the capacity of a segment, and of a bucket
	planes int // the words of a sum after its bucket's bits, from the top bit on, and filled up with zeros

	sums        int // by segment, plane and position; the layer after the next overwrites them
	origins     int // by segment and position: a leaf's index, or the packed byte offsets of two slots of the bucket below
	segmentRuns int // by segment and bucket, in 16-bit halves: the run's first position, and its length
	bucketRuns  int // by bucket and segment, in 16-bit halves: the run's first position, and its first slot
}

// chooseLayout picks the largest buckets that a block can hold, since those have the longest runs.
func chooseLayout(target ptx.Target) (*layout, error) {
	var need int
	// Larger buckets would need too many threads in a block, and smaller ones would leave fewer threads than runs.
	for _, bucketBits := range []int{8, 9} {
		l := newLayout(equihash.Zcash, bucketBits)
		need = l.sharedBytes(l.K - 1)
		if need <= target.SharedBytes {
			return l, nil
		}
	}
	return nil, fmt.Errorf("a block needs %d bytes of shared memory for Equihash, and can have %d", need, target.SharedBytes)
}

// newLayout also takes small sizes that have four leaves to a hash and digits of 13 to 16 bits. A block must come to
// between 1 and 32 threads for each bucket.
func newLayout(p equihash.Params, bucketBits int) *layout {
	l := &layout{Params: p, bucketBits: bucketBits, layers: make([]layer, p.K)}
	l.threads = l.meanSlots() / slotsPerThread
	for h := range l.layers {
		// Each layer's size deviates twice as far from the mean as the one below: the last by about a tenth.
		l.layers[h].slots = l.meanSlots() + l.threads*max(1, 3-(p.K-1-h))
		l.layers[h].planes = (p.N - h*p.DigitBits() - bucketBits + 31) / 32
	}
	l.assignOffsets()
	return l
}

// assignOffsets gives each layer's parts their offsets.
func (l *layout) assignOffsets() {
	l.words = 0
	reserve := func(wordsPerBucket int) int {
		l.words += l.buckets() * wordsPerBucket
		return l.words - l.buckets()*wordsPerBucket
	}
	var heapWords [2]int
	for h := range l.layers {
		in := &l.layers[h]
		in.origins, in.segmentRuns, in.bucketRuns = reserve(in.slots), reserve(l.buckets()), reserve(l.buckets())
		heapWords[h%2] = max(heapWords[h%2], in.slots*in.planes)
	}
	heaps := [2]int{reserve(heapWords[0]), reserve(heapWords[1])}
	for h := range l.layers {
		l.layers[h].sums = heaps[h%2]
	}
}

func (l *layout) buckets() int { return 1 << l.bucketBits }

func (l *layout) meanSlots() int { return l.Leaves() / l.buckets() }

func (l *layout) keyBits() int { return l.DigitBits() - l.bucketBits }

// sharedBytes is what a block needs to write layer h: two buffers, counters for the buckets and the lanes, and a
// total for each warp.
func (l *layout) sharedBytes(h int) int {
	return wordBytes * (2*l.layers[h].slots + l.buckets() + 2*warpLanes)
}
