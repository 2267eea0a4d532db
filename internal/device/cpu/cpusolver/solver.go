package equihash

import (
	"bytes"
	"encoding/binary"
	"unsafe"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
)

// CPUSolverBytes is the memory of a CPU solver: 250 MiB. Each of its threads adds about 1 MiB.
const CPUSolverBytes = int(unsafe.Sizeof(layerMemory{}))

const cpuDepth = 2

// A cpuSolver has one goroutine take the batches in turn. All threads work on the same nonce, so that memory does
// not grow with their number and a batch can be short.
type cpuSolver struct {
	search     *search
	batches    chan request
	results    chan []Solution // closed when the goroutine has ended
	unfinished int
}

type request struct {
	header       []byte
	first, count uint32
}

// NewCPUSolver makes a solver of Zcash's size, which takes CPUSolverBytes. It hashes with what compile makes of a graph.
func NewCPUSolver(threads int, compile func(*ir.Func) (vector.Program, error)) (Solver, error) {
	leaves, err := compile(Zcash.Graph())
	if err != nil {
		return nil, err
	}
	search, err := newSearch(threads, leaves)
	if err != nil {
		return nil, err
	}
	s := &cpuSolver{search: search, batches: make(chan request, cpuDepth), results: make(chan []Solution, cpuDepth)}
	go s.serve()
	return s, nil
}

func (s *cpuSolver) serve() {
	defer close(s.results)
	defer s.search.close()
	for b := range s.batches {
		var solutions []Solution
		for i := uint32(0); i < b.count && !s.search.stopped.Load(); i++ {
			binary.LittleEndian.PutUint32(b.header[NonceOffset:], b.first+i)
			solutions = append(solutions, Zcash.Solutions(s.search.solve(b.header))...)
		}
		s.results <- solutions
	}
}

func (s *cpuSolver) Shape() (depth int, granule uint32) { return cpuDepth, 1 }

func (s *cpuSolver) Start(header []byte, first, count uint32) error {
	if s.search.stopped.Load() {
		return ErrClosed
	}
	if err := CheckBatch(s, s.unfinished, header, first, count); err != nil {
		return err
	}
	s.unfinished++
	s.batches <- request{bytes.Clone(header), first, count}
	return nil
}

func (s *cpuSolver) Finish() ([]Solution, error) {
	if s.unfinished == 0 {
		return nil, ErrIdle
	}
	s.unfinished--
	return <-s.results, nil
}

func (s *cpuSolver) Close() error {
	if !s.search.stopped.Swap(true) {
		close(s.batches)
	}
	for range s.results {
		s.unfinished--
	}
	return nil
}
