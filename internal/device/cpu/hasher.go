package cpu

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"adit/internal/algo/chain"
	"adit/internal/compiler/execmem"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/scalar"
	"adit/internal/work"
)

// A Hasher hashes unrelated headers with compiled code, as a pool or a node needs to. It is safe for concurrent use.
// The miner does not use it: a share has to be checked by something other than the compiler that found it.
type Hasher struct {
	library *library
	idle    sync.Pool // of *hashing
}

// NewHasher compiles the chain for the fastest path that is not above the limit. It fails if that is the
// interpreter, whose batches would cost one header far more than Chain.Hash does.
func NewHasher(c *chain.Chain, limit Path) (*Hasher, error) {
	path, description := choosePath(limit, execmem.Probe)
	if path == Interpreter {
		return nil, fmt.Errorf("%s cannot be compiled for the %s", c.Name, description)
	}
	lib, err := newLibrary(c, path, runtime.GOMAXPROCS(0), true)
	if err != nil {
		return nil, err
	}
	return &Hasher{library: lib}, nil
}

// Fewest is how many headers at once are worth compiled code, which takes the time and the scratch memory of a whole
// vector however few there are. Where that memory is small it goes by the time alone, which it measures.
func (h *Hasher) Fewest() int {
	const largeMemory = 16 << 10
	h.library.mu.Lock()
	memory := h.library.memory
	h.library.mu.Unlock()
	if memory >= largeMemory {
		return fewLanes
	}
	c := h.library.chain
	header := c.Sample()
	// An error would come again in the caller's own hashing.
	vector := bestTime(func() { _, _ = h.Hash(header.Dataset, nil, header.Bytes) })
	single := bestTime(func() { _, _ = c.Hash(scalar.Native, header) })
	return min(1+int(vector/max(single, 1)), fewLanes)
}

func bestTime(f func()) time.Duration {
	times := make([]time.Duration, 5)
	for i := range times {
		began := time.Now()
		f()
		times[i] = time.Since(began)
	}
	return slices.Min(times)
}

// Hash appends the proof-of-work hash of each header to hashes. Many headers at once cost far less each than one.
func (h *Hasher) Hash(dataset work.Dataset, hashes [][32]byte, headers ...[]byte) ([][32]byte, error) {
	c := h.library.chain
	for _, header := range headers {
		if err := c.CheckSize(header); err != nil {
			return hashes, err
		}
	}
	job, ok := h.idle.Get().(*hashing)
	if !ok {
		job = &hashing{}
		job.pipeline = newPipeline(h.library, job.deliver)
	}
	all := slices.Grow(hashes, len(headers))[:len(hashes)+len(headers)]
	if err := job.hash(c.DatasetFor(work.Header{Dataset: dataset}), all[len(hashes):], headers); err != nil {
		return hashes, err
	}
	h.idle.Put(job)
	return all, nil
}

// Close frees the code. No call of Hash may be under way, or follow.
func (h *Hasher) Close() { h.library.close() }

// A hashing is one call of Hash. Each lane carries its header's words and then its nonce. A graph does not read the
// header's own nonce, so that word says instead which header the lane has.
type hashing struct {
	*pipeline
	steps   []chain.Step // that the queues are for
	dataset *ir.Dataset  // likewise
	hashes  [][32]byte
}

func (h *hashing) hash(dataset *ir.Dataset, hashes [][32]byte, headers [][]byte) error {
	h.hashes = hashes
	for i, header := range headers {
		if steps := h.chain.StepsFor(header); !slices.Equal(steps, h.steps) || dataset != h.dataset {
			h.drain()
			if err := h.follow(header); err != nil {
				return err
			}
			for _, s := range h.queues {
				s.runner.SetJob(nil, dataset)
			}
			h.steps, h.dataset = steps, dataset
		}
		first := h.queues[0]
		header = h.chain.Aligned(header)
		for word := range len(header) / 4 {
			first.in[word][first.waiting] = binary.LittleEndian.Uint32(header[4*word:])
		}
		own := &first.in[h.chain.NonceWord()][first.waiting]
		first.in[len(header)/4][first.waiting], *own = *own, uint32(i)
		h.arrive(first, 1)
	}
	h.drain()
	h.hashes = nil
	return nil
}

func (h *hashing) deliver(s *stageQueue, lanes int) {
	for lane, i := range s.in[h.chain.NonceWord()][:lanes] {
		for word := range topWord + 1 {
			binary.LittleEndian.PutUint32(h.hashes[i][4*word:], s.out[word][lane])
		}
	}
}
