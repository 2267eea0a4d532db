package cpu

import (
	"bytes"
	"encoding/binary"
	"sync/atomic"

	"adit/internal/device"
	"adit/internal/x86"
)

// topWord is the word of a digest that is compared with the target first.
const topWord = 7

// A worker searches one range at a time, on one thread.
type worker struct {
	library *library
	runners map[*compiledRun]runner
	scratch x86.Scratch
	header  []byte
	words   []uint64
	stops   []*stop

	limit uint32
	found []uint32
}

func newWorker(l *library) *worker { return &worker{library: l, runners: map[*compiledRun]runner{}} }

// search appends the range's candidates to found, unless it is abandoned first.
func (w *worker) search(r device.Range, found []uint32, abandoned *atomic.Bool) ([]uint32, error) {
	if err := w.setHeader(r.Header); err != nil {
		return found, err
	}
	w.limit, w.found = r.Limit, found
	first := w.stops[0]
	for nonce, left := r.First, r.Count; left > 0 && !abandoned.Load(); {
		lanes := min(left, batchLanes)
		countFrom(&first.in[0], nonce)
		first.waiting = int(lanes)
		w.run(first)
		nonce, left = nonce+lanes, left-lanes
	}
	for _, s := range w.stops {
		if s.waiting > 0 {
			w.run(s)
		}
	}
	return w.found, nil
}

func countFrom(nonces *row, first uint32) {
	for i := range nonces {
		nonces[i] = first + uint32(i)
	}
}

func (w *worker) setHeader(header []byte) error {
	if bytes.Equal(header, w.header) {
		return nil
	}
	if w.stops == nil || w.library.algorithm.Order != nil {
		if err := w.replan(header); err != nil {
			return err
		}
	}
	w.header, w.words = append(w.header[:0], header...), w.words[:0]
	for i := 0; i < len(header); i += 4 {
		w.words = append(w.words, uint64(binary.LittleEndian.Uint32(header[i:])))
	}
	for _, s := range w.stops {
		s.runner.SetJob(w.words)
	}
	return nil
}

func (w *worker) replan(header []byte) error {
	stops, err := w.library.plan(header)
	if err != nil {
		return err
	}
	stops[0].in = newRows(1)
	for _, s := range stops {
		if w.runners[s.run] == nil {
			w.runners[s.run] = s.run.newRunner(&w.scratch)
		}
		s.runner, s.out = w.runners[s.run], newRows(s.run.outputs)
		for _, next := range s.next {
			if next.in == nil {
				next.in = newRows(1 + s.run.digestWords)
			}
		}
	}
	w.stops = stops
	return nil
}

func newRows(n int) []row { return make([]row, n) }

// run takes the nonces that wait at a stop through it, and passes them on.
func (w *worker) run(s *stop) {
	lanes := s.waiting
	s.waiting = 0
	s.runner.Run(s.in, s.out, lanes)
	switch {
	case len(s.next) == 0:
		w.collect(s, lanes)
	case s.run.digestWords == s.run.outputs:
		w.forward(s, lanes)
	default:
		w.split(s, lanes)
	}
}

func (w *worker) collect(s *stop, lanes int) {
	for i, top := range s.out[min(topWord, len(s.out)-1)][:lanes] {
		if top <= w.limit {
			w.found = append(w.found, s.in[0][i])
		}
	}
}

// source is the row that the next stop's input i is filled from.
func (s *stop) source(i int) *row {
	if i == 0 {
		return &s.in[0]
	}
	return &s.out[i-1]
}

func (w *worker) forward(s *stop, lanes int) {
	next := s.next[0]
	for done := 0; done < lanes; {
		n := min(lanes-done, batchLanes-next.waiting)
		for i := range next.in {
			copy(next.in[i][next.waiting:], s.source(i)[done:done+n])
		}
		done += n
		w.arrive(next, n)
	}
}

func (w *worker) split(s *stop, lanes int) {
	var list [batchLanes + 1]uint8
	for arm, next := range s.next {
		count := 0
		for lane, chosen := range s.out[len(s.out)-1][:lanes] {
			// Written so that it compiles to no branch, which could not be predicted.
			list[count] = uint8(lane)
			if chosen == uint32(arm) {
				count++
			}
		}
		for rest := list[:count]; len(rest) > 0; {
			n := min(len(rest), batchLanes-next.waiting)
			for i := range next.in {
				from, to := s.source(i), next.in[i][next.waiting:][:n]
				for j, lane := range rest[:n] {
					to[j] = from[lane]
				}
			}
			rest = rest[n:]
			w.arrive(next, n)
		}
	}
}

func (w *worker) arrive(s *stop, lanes int) {
	if s.waiting += lanes; s.waiting == batchLanes {
		w.run(s)
	}
}
