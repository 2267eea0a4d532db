package pow

import (
	"sync"
	"sync/atomic"

	"adit/internal/algo"
	"adit/internal/compiler/ir"
	"adit/internal/device/cpu"
)

const (
	// fewHeaders are hashed one by one before any vector code is compiled, so that a short program never pays for it.
	fewHeaders = 16
	// longBatch headers are a sign of many more, so they wait for it.
	longBatch = 256
)

// A hasher takes headers one by one until its vector code is ready, and afterwards those that are too few for that.
type hasher struct {
	algorithm *algo.Algorithm
	headers   atomic.Int64 // that came before it was
	once      sync.Once
	compiled  atomic.Pointer[cpu.Hasher]
	fewest    int // headers that are worth it; set before it is
}

// hashers maps each form of an algorithm that has been used to its *hasher.
var hashers sync.Map

func hasherOf(a *algo.Algorithm, header []byte) (*hasher, error) {
	form := a
	if !a.Solves { // there is one form then, and its Hash checks the size
		var err error
		if form, err = a.For(header); err != nil {
			return nil, err
		}
	}
	h, ok := hashers.Load(form)
	if !ok {
		h, _ = hashers.LoadOrStore(form, &hasher{algorithm: form})
	}
	return h.(*hasher), nil
}

// compile returns when the code is ready, or has turned out not to be possible here.
func (h *hasher) compile() {
	h.once.Do(func() {
		if h.algorithm.Solves {
			return // it has no stages
		}
		if compiled, err := cpu.NewHasher(h.algorithm, cpu.Fastest); err == nil {
			h.fewest = compiled.Fewest()
			h.compiled.Store(compiled)
		}
	})
}

func (h *hasher) hash(dataset *ir.Dataset, headers [][]byte) ([][32]byte, error) {
	if len(headers) >= longBatch {
		h.compile()
	}
	if compiled := h.compiled.Load(); compiled != nil && len(headers) >= h.fewest {
		return compiled.HashWith(dataset, nil, headers...)
	}
	count := int64(len(headers))
	if total := h.headers.Add(count); total > fewHeaders && total-count <= fewHeaders {
		go h.compile()
	}
	bound := h.algorithm.With(dataset)
	hashes := make([][32]byte, len(headers))
	for i, header := range headers {
		var err error
		if hashes[i], err = bound.Hash(header); err != nil {
			return nil, err
		}
	}
	return hashes, nil
}
