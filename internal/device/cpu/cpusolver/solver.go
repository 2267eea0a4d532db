// Package cpusolver solves Equihash on the processor. docs/equihash.md describes the method.
package cpusolver

import (
	"bytes"
	"encoding/binary"
	"unsafe"

	"adit/internal/algo/equihash"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
	"adit/internal/work"
)

// memoryBytes is the memory of a CPU solver: 250 MiB. Each of its threads adds about 1 MiB.
const memoryBytes = int(unsafe.Sizeof(layerMemory{}))

const queueDepth = 2

// A solver has one goroutine take the batches in turn. All threads work on the same nonce, so that memory does
// not grow with their number and a batch can be short.
type solver struct {
	search  *search
	batches chan request
	results chan []work.Candidate // has room for every unfinished batch
	ended   chan struct{}
}

type request struct {
	header       []byte
	first, count uint32
}

// New makes a solver of Zcash's size, which takes memoryBytes. It hashes with what compile makes of a graph.
func New(threads int, compile func(*ir.Func) (vector.Program, error)) (equihash.Solver, error) {
	leaves, err := compile(equihash.Zcash.Graph())
	if err != nil {
		return nil, err
	}
	search, err := newSearch(threads, leaves)
	if err != nil {
		return nil, err
	}
	s := &solver{search: search, batches: make(chan request, queueDepth), results: make(chan []work.Candidate, queueDepth), ended: make(chan struct{})}
	go s.serve()
	return s, nil
}

func (s *solver) serve() {
	defer close(s.ended)
	defer s.search.close()
	for b := range s.batches {
		var solutions []work.Candidate
		for i := uint32(0); i < b.count && !s.search.stopped.Load(); i++ {
			binary.LittleEndian.PutUint32(b.header[equihash.NonceOffset:], b.first+i)
			solutions = append(solutions, equihash.Zcash.Solutions(s.search.solve(b.header))...)
		}
		s.results <- solutions
	}
}

func (s *solver) Shape() (depth int, granule uint32) { return queueDepth, 1 }

func (s *solver) Start(header []byte, first, count uint32) error {
	s.batches <- request{bytes.Clone(header), first, count}
	return nil
}

func (s *solver) Finish() ([]work.Candidate, error) { return <-s.results, nil }

func (s *solver) Close() error {
	if !s.search.stopped.Swap(true) {
		close(s.batches)
	}
	<-s.ended
	return nil
}
