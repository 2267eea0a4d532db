package cpusolver

import (
	"encoding/binary"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"unsafe"

	"adit/internal/algo/equihash"
	"adit/internal/compiler/execmem"
	"adit/internal/compiler/vector"
)

// The CPU runs Wagner's algorithm in layers. Layer h holds the sums of trees of height h, in buckets by the first
// half of their first digit that is not zero. A bucket is small enough for a core's cache.
const (
	layers     = 9
	digitBits  = 20
	bucketBits = 10
	keyBits    = digitBits - bucketBits
	buckets    = 1 << bucketBits

	// pairBits can number the pairs of mostSlots slots.
	pairBits  = 32 - bucketBits
	mostSlots = 2896
	mostWords = 4
	heapWords = buckets*2368*mostWords + mostWords

	// mostRoots bounds the work on a freak nonce.
	mostRoots = 1 << 14
)

// A layer's record is the bits of a sum after the bucket's, from the top of the first word on. The low half of its
// last word is its origin: a leaf's index, or a bucket of the layer below and a pair of slots there. Any bits between
// the two are unspecified.
type layer struct {
	words, slots int      // of a record, and of a bucket
	records      []uint64 // shared with every second layer
	origins      []uint32 // copied from the records, which do not last
	filled       [buckets]atomic.Int32
}

func (l *layer) bucket(b int) (records []uint64, count int) {
	return l.records[b*l.slots*l.words:], min(int(l.filled[b].Load()), l.slots)
}

// pairOrigin names two slots of a bucket, of which the first is the higher.
func pairOrigin(bucket, high, low int) uint32 {
	return uint32(bucket<<pairBits | (high*(high-1)/2 + low))
}

func splitOrigin(origin uint32) (bucket, high, low int) {
	pair := int(origin % (1 << pairBits))
	high = int(1+math.Sqrt(float64(1+8*pair))) / 2
	return int(origin >> pairBits), high, pair - high*(high-1)/2
}

// layerMemory lies outside Go's heap, where it can have huge pages, be refused, and be given back at once.
type layerMemory struct {
	heaps   [2][heapWords]uint64
	origins [layers][buckets * mostSlots]uint32
}

// A search is the memory and the threads that solve one header at a time.
type search struct {
	leaves  vector.Program
	memory  *execmem.Data // a layerMemory
	layers  [layers]layer
	workers []*worker
	stopped atomic.Bool
}

func newSearch(threads int, leaves vector.Program) (*search, error) {
	s := &search{leaves: leaves}
	for range threads {
		w := &worker{}
		s.workers = append(s.workers, w)
		var err error
		if w.hasher.runner, err = leaves.NewRunner(&w.scratch); err != nil {
			s.close()
			return nil, err
		}
	}
	var err error
	if s.memory, err = execmem.NewData(memoryBytes); err != nil {
		s.close()
		return nil, fmt.Errorf("the solver needs %d MiB of memory: %w", memoryBytes>>20, err)
	}
	memory := (*layerMemory)(unsafe.Pointer(&s.memory.Bytes[0]))
	// The size of a layer strays twice as far from the mean as that of the one below, but its records are shorter.
	for h := range s.layers {
		l := &s.layers[h]
		l.words = (equihash.Zcash.N - h*digitBits - bucketBits + 32 + 63) / 64
		l.slots = min(heapWords/buckets/l.words, mostSlots)
		l.records, l.origins = memory.heaps[h%2][:], memory.origins[h][:]
	}
	return s, nil
}

func (s *search) close() {
	for _, w := range s.workers {
		w.scratch.Close()
	}
	if s.memory != nil {
		s.memory.Close()
	}
	s.leaves.Close()
}

func (s *search) solve(header []byte) (trees []equihash.Tree) {
	for _, w := range s.workers {
		w.hasher.setHeader(header)
		w.roots = w.roots[:0]
	}
	rows := equihash.Zcash.Leaves() / equihash.Zcash.LeavesPerHash() / vector.Lanes
	s.fill(&s.layers[0], rows, (*worker).addLeaves)
	for h := range layers - 1 {
		s.fill(&s.layers[h+1], buckets, func(w *worker, b int) { w.addSums(&s.layers[h], b) })
	}
	s.share(buckets, func(w *worker, b int) { w.addRoots(&s.layers[layers-1], b) }, func(*worker) {})
	if s.stopped.Load() {
		return nil
	}
	for _, w := range s.workers {
		for _, root := range w.roots {
			if indices := s.expand(root); indices != nil {
				trees = append(trees, equihash.Tree{Nonce: binary.LittleEndian.Uint32(header[equihash.NonceOffset:]), Indices: indices})
			}
		}
	}
	return trees
}

// fill makes a layer from what the tasks put in their workers' staging areas.
func (s *search) fill(l *layer, tasks int, task func(w *worker, i int)) {
	clear(l.filled[:])
	for _, w := range s.workers {
		w.staging.to = l
	}
	s.share(tasks, task, func(w *worker) { w.staging.flushAll() })
}

// share deals tasks out to the workers, and has each of them finish once there are no more.
func (s *search) share(tasks int, task func(w *worker, i int), finish func(w *worker)) {
	var taken atomic.Int32
	var running sync.WaitGroup
	for _, w := range s.workers {
		running.Go(func() {
			for i := int(taken.Add(1)) - 1; i < tasks && !s.stopped.Load(); i = int(taken.Add(1)) - 1 {
				task(w, i)
			}
			finish(w)
		})
	}
	running.Wait()
}

// expand follows origins down to the leaves. Most roots are sums of the same few nodes taken in two orders, so it
// gives up as soon as a node is repeated.
func (s *search) expand(root uint32) []uint32 {
	origins := []uint32{root}
	for h := layers - 1; h >= 0; h-- {
		if _, found := equihash.Repeated(origins); found {
			return nil
		}
		l, below := &s.layers[h], make([]uint32, 0, 2*len(origins))
		for _, origin := range origins {
			bucket, high, low := splitOrigin(origin)
			below = append(below, l.origins[bucket*l.slots+high], l.origins[bucket*l.slots+low])
		}
		origins = below
	}
	return origins
}
