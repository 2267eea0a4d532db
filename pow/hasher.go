package pow

import (
	"sync"
	"sync/atomic"

	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/compiler/scalar"
	"adit/internal/device/cpu"
	"adit/internal/work"
)

const (
	// fewHeaders are hashed one by one before any vector code is compiled, so that a short program never pays for it.
	fewHeaders = 16
	// longBatch headers are a sign of many more, so they wait for it.
	longBatch = 256
)

// A hasher takes headers one by one until its vector code is ready, and afterwards those that are too few for that.
type hasher struct {
	program   family.Program
	headers   atomic.Int64 // hashed one by one so far
	once      sync.Once
	compiled  atomic.Pointer[cpu.Hasher]
	breakEven int // the fewest headers that gain from it; set before compiled
}

var hashers family.Cache[family.Program, *hasher]

func hasherOf(p family.Program) *hasher {
	return hashers.Get(p, func() *hasher { return &hasher{program: p} })
}

// compile returns when the code is ready, or has turned out not to be possible here.
func (h *hasher) compile() {
	h.once.Do(func() {
		c, ok := h.program.(*chain.Chain)
		if !ok {
			return // only chains become vector code
		}
		c.Prepare(scalar.Native)
		if compiled, err := cpu.NewHasher(c, cpu.Fastest); err == nil {
			h.breakEven = compiled.BreakEven()
			h.compiled.Store(compiled)
		}
	})
}

func (h *hasher) hash(dataset work.Dataset, headers [][]byte) ([][32]byte, error) {
	if len(headers) >= longBatch {
		h.compile()
	}
	if compiled := h.compiled.Load(); compiled != nil && len(headers) >= h.breakEven {
		return compiled.Hash(dataset, headers...)
	}
	count := int64(len(headers))
	if total := h.headers.Add(count); total > fewHeaders && total-count <= fewHeaders {
		go h.compile()
	}
	hashes := make([][32]byte, len(headers))
	for i, header := range headers {
		var err error
		if hashes[i], _, err = h.program.Verify(scalar.Native, work.Header{Bytes: header, Dataset: dataset}); err != nil {
			return nil, err
		}
	}
	return hashes, nil
}
