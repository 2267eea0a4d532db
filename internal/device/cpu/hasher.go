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
	codeCache *codeCache
	idle      sync.Pool // of *hashCall
}

// NewHasher compiles the chain for the fastest path that is not above the limit. It fails if that is the
// interpreter, whose batches would cost one header far more than Chain.Verify does. It fails too if the code would
// read a dataset that has to be made.
func NewHasher(c *chain.Chain, limit Path) (*Hasher, error) {
	if c.Generator != nil {
		return nil, fmt.Errorf("%s's vector code needs the whole dataset", c.Name)
	}
	path, description := choosePath(limit, execmem.Probe)
	if path == Interpreter {
		return nil, fmt.Errorf("%s cannot be compiled for the %s", c.Name, description)
	}
	code, err := newCodeCache(c, path, runtime.GOMAXPROCS(0), true)
	if err != nil {
		return nil, err
	}
	return &Hasher{codeCache: code}, nil
}

// BreakEven is the least number of headers for which Hash beats scalar code. A call costs the time and the scratch of a
// whole vector, however few lanes it fills. Streams do not. Where the scratch is small, the two are timed.
func (h *Hasher) BreakEven() int {
	const largeMemory = 16 << 10
	h.codeCache.mu.Lock()
	memory, streamed := h.codeCache.memory, h.codeCache.streamed
	h.codeCache.mu.Unlock()
	if streamed {
		return 1
	}
	if memory >= largeMemory {
		return minLanes
	}
	c := h.codeCache.chain
	header := c.Sample()
	// An error would come again in the caller's own hashing.
	vector := bestTime(func() { _, _ = h.Hash(header.Dataset, header.Bytes) })
	single := bestTime(func() { _, _, _ = c.Verify(scalar.Native, header) })
	return min(1+int(vector/max(single, 1)), minLanes)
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

// Hash returns the proof-of-work hash of each header. Many headers at once cost far less each than one.
func (h *Hasher) Hash(dataset work.Dataset, headers ...[]byte) ([][32]byte, error) {
	c := h.codeCache.chain
	for _, header := range headers {
		if err := c.CheckSize(header); err != nil {
			return nil, err
		}
	}
	job, ok := h.idle.Get().(*hashCall)
	if !ok {
		job = &hashCall{}
		job.pipeline = newPipeline(h.codeCache, job.deliver)
	}
	hashes := make([][32]byte, len(headers))
	if err := job.hash(c.DatasetFor(work.Header{Dataset: dataset}), hashes, headers); err != nil {
		return nil, err
	}
	h.idle.Put(job)
	return hashes, nil
}

// Close frees the code. No call of Hash may be under way, or follow.
func (h *Hasher) Close() { h.codeCache.close() }

// A hashCall is one call of Hash. Each lane carries its header's words and then its nonce. A graph does not read the
// header's own nonce, so that word holds the header's index.
type hashCall struct {
	*pipeline
	steps   []chain.Step // that the queues are for
	dataset *ir.Dataset  // likewise
	hashes  [][32]byte
}

func (h *hashCall) hash(dataset *ir.Dataset, hashes [][32]byte, headers [][]byte) error {
	h.hashes = hashes
	for i, header := range headers {
		if steps := h.chain.StepsFor(header); !slices.Equal(steps, h.steps) || dataset != h.dataset {
			h.drain()
			if err := h.setChain(steps); err != nil {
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
		h.push(first, 1)
		if h.streamed && (i+1)%int(h.granule()) == 0 { // each run tries another number of streams, so one call can settle it
			h.drain()
		}
	}
	h.drain()
	h.hashes = nil
	return nil
}

func (h *hashCall) deliver(s *stageQueue, lanes int) {
	for lane, i := range s.in[h.chain.NonceWord()][:lanes] {
		for word := range topWord + 1 {
			binary.LittleEndian.PutUint32(h.hashes[i][4*word:], s.out[word][lane])
		}
	}
}
