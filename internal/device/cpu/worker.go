package cpu

import (
	"bytes"
	"context"
	"encoding/binary"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
)

// topWord is the word of a digest that is compared with the target first.
const topWord = 7

// A worker searches one range at a time, on one thread.
type worker struct {
	*pipeline
	header  []byte
	dataset *ir.Dataset
	words   []uint64

	limit uint32
	found []uint32
}

func newWorker(cc *codeCache) *worker {
	w := &worker{}
	w.pipeline = newPipeline(cc, w.collect)
	return w
}

// search appends the range's candidates to found, unless ctx ends first.
func (w *worker) search(ctx context.Context, r boundRange, found []uint32) ([]uint32, error) {
	if err := w.setJob(r); err != nil {
		return found, err
	}
	w.limit, w.found = r.Limit, found
	first, granule := w.queues[0], w.granule()
	for nonce, left := r.First, r.Count; left > 0 && ctx.Err() == nil; {
		lanes := min(left, granule)
		countFrom(&first.in[0], nonce)
		w.push(first, int(lanes))
		if granule < vector.Lanes {
			w.drain()
		}
		nonce, left = nonce+lanes, left-lanes
	}
	w.drain()
	return w.found, nil
}

func (w *worker) setJob(r boundRange) error {
	header, dataset := r.Header.Bytes, r.dataset
	if bytes.Equal(header, w.header) && dataset == w.dataset {
		return nil
	}
	if err := w.setChain(w.chain.StepsFor(header)); err != nil {
		return err
	}
	w.header, w.dataset, w.words = append(w.header[:0], header...), dataset, w.words[:0]
	header = w.chain.JobInputs(header, dataset)
	for i := 0; i < len(header); i += 4 {
		w.words = append(w.words, uint64(binary.LittleEndian.Uint32(header[i:])))
	}
	for _, s := range w.queues {
		s.runner.SetJob(w.words, dataset)
	}
	return nil
}

// The fastest hashes take under 20 cycles a nonce, so the next two loops are unrolled.

func countFrom(nonces *vector.Row, n uint32) {
	for i := 0; i <= vector.Lanes-4; i, n = i+4, n+4 {
		nonces[i], nonces[i+1], nonces[i+2], nonces[i+3] = n, n+1, n+2, n+3
	}
}

func (w *worker) collect(s *stageQueue, lanes int) {
	top, limit := &s.out[min(topWord, len(s.out)-1)], w.limit
	for i := 0; i <= vector.Lanes-4; i += 4 {
		if top[i] > limit && top[i+1] > limit && top[i+2] > limit && top[i+3] > limit {
			continue
		}
		for lane := i; lane < min(i+4, lanes); lane++ {
			if top[lane] <= limit {
				w.found = append(w.found, s.in[0][lane])
			}
		}
	}
}
