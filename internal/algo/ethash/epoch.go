package ethash

import (
	"fmt"
	"math"
	"slices"

	"adit/internal/work"
)

const (
	itemBytes = 128 // of the dataset, as its size is stated

	// maxBytes refuses a job that would keep the host busy for minutes and fit no card. It is decades away.
	maxBytes = 32 << 30
	// maxSeeds are enough for every dataset within that, at two seeds to an epoch.
	maxSeeds = 8192
)

// An epoch has a seed and sizes. Some coins count the two apart.
type epoch struct{ seed, size uint64 }

// A shape is all that decides a dataset, but for its recipe.
type shape struct {
	name              string
	seed              [32]byte
	cacheItems, items uint32
}

// epochOf takes the pool's word where it names a seed, since test networks have other rules.
func (r *rules) epochOf(h work.Header) (epoch, error) {
	if h.Height > math.MaxUint32 {
		return epoch{}, fmt.Errorf("no %s chain has a block %d", r.name, h.Height)
	}
	e := r.ofHeight(h.Height)
	if h.Seed != nil && (e.seed >= maxSeeds || seeds()[e.seed] != *h.Seed) {
		seed := slices.Index(seeds(), *h.Seed)
		if seed < 0 {
			return epoch{}, fmt.Errorf("the seed %x is of no %s epoch", *h.Seed, r.name)
		}
		e = r.ofSeed(uint64(seed))
	}
	if bytes := r.datasetBytes(e); bytes > maxBytes {
		return epoch{}, fmt.Errorf("%s's epoch %d has a dataset of %d GiB, and %d GiB is the limit", r.name, min(e.seed, e.size), bytes>>30, maxBytes>>30)
	}
	return e, nil
}

func (r *rules) datasetBytes(e epoch) uint64 { return 1<<30 + r.extraBytes + e.size<<23 }

func (r *rules) shapeOf(e epoch) shape {
	s := shape{
		name: fmt.Sprintf("%s epoch %d", r.name, min(e.seed, e.size)), seed: seeds()[e.seed],
		cacheItems: largestPrime((1<<24 + e.size<<17) / nodeBytes), items: largestPrime(r.datasetBytes(e) / itemBytes),
	}
	if r.fixed != nil {
		s = *r.fixed
	}
	if r.smallBytes > 0 {
		s.name, s.items = fmt.Sprintf("%s, cut to %d KiB", s.name, r.smallBytes>>10), largestPrime(r.smallBytes/itemBytes+8)
		s.cacheItems = largestPrime(uint64(s.items)/32 + 8)
	}
	return s
}
