package ethash

import (
	"crypto/subtle"
	"encoding/binary"
	"io"
	"math/big"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/crypto/sha3"

	"adit/internal/compiler/hugepage"
	"adit/internal/compiler/ir"
)

// A node is the 64-byte item of the cache, and the unit in which the dataset is made.
const (
	nodeBytes = 64
	nodeWords = nodeBytes / 4

	// The dataset's first nodes are ProgPoW's own small cache. The host keeps them in front of the cache.
	headWords = 4096
	headNodes = headWords / nodeWords
)

// newSource makes what the host holds of a dataset: its head, and then its cache. That takes seconds, on one core.
func newSource(seed [32]byte, items uint32, r *recipe, params []uint32) *ir.Dataset {
	source := &ir.Dataset{Words: make([]uint32, headWords+nodeWords*int(items))}
	cache := unsafe.Slice((*byte)(unsafe.Pointer(&source.Words[headWords])), nodeBytes*int(items))
	hugepage.Prefer(cache) // a share's check is one long chain of reads from it
	fillCache(cache, seed)
	r.fillHead(source, params)
	return source
}

// fillCache is mkcache.
func fillCache(cache []byte, seed [32]byte) {
	const passes = 3
	keccak, items := sha3.NewLegacyKeccak512(), len(cache)/nodeBytes
	item := func(i int) []byte { return cache[i*nodeBytes:][:nodeBytes] }
	hash := func(to, from []byte) {
		keccak.Reset()
		keccak.Write(from)
		_, _ = keccak.(io.Reader).Read(to) // Sum would copy the state first
	}
	hash(item(0), seed[:])
	for i := 1; i < items; i++ {
		hash(item(i), item(i-1))
	}
	other := func(i int) []byte { return item(int(binary.LittleEndian.Uint32(item(i)) % uint32(items))) }
	// An item names its other one before it is replaced, so a batch of cache misses can overlap.
	const batch = 64
	var touched byte
	for range passes {
		for first := 0; first < items; first += batch {
			end := min(first+batch, items)
			for i := first; i < end; i++ {
				touched ^= other(i)[0]
			}
			for i := first; i < end; i++ {
				subtle.XORBytes(item(i), item((i+items-1)%items), other(i))
				hash(item(i), item(i))
			}
		}
	}
	runtime.KeepAlive(touched)
}

// largestPrime is the largest one that is not above n.
func largestPrime(n uint64) uint32 {
	for !new(big.Int).SetUint64(n).ProbablyPrime(0) { // which is exact below 2^64
		n--
	}
	return uint32(n)
}

// seeds lists each epoch's: zeros, hashed once more for each.
var seeds = sync.OnceValue(func() [][32]byte {
	list := make([][32]byte, maxSeeds)
	for i := 1; i < len(list); i++ {
		keccak := sha3.NewLegacyKeccak256()
		keccak.Write(list[i-1][:])
		keccak.Sum(list[i][:0])
	}
	return list
})
