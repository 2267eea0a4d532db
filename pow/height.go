package pow

import (
	"errors"

	"adit/internal/algo"
	"adit/internal/compiler/scalar"
	"adit/internal/work"
)

// ErrNoHeight is the error of Sum, SumAll and Verify for an algorithm whose hash depends on the block's height.
var ErrNoHeight = errors.New("the hash depends on the block's height; use pow.SumAt or pow.VerifyAt")

// SumAt is Sum for the header of a block at some height. It also gives the mix digest that goes with a share of Ethash
// or ProgPoW, which is otherwise nil. An algorithm that does not depend on the height ignores it.
//
// Where it does, a header is the 32-byte header hash and then the 8-byte nonce: little-endian, but big-endian for
// autolykos2. No dataset is held, only the caches of the last three epochs, each 1/64 of its dataset. An epoch's first
// hash makes its cache, which takes seconds, so check a stranger's height before hashing. One whose dataset would pass
// 32 GiB is refused.
func SumAt(algorithm string, height uint64, header []byte) (hash Hash, mix []byte, err error) {
	a, err := algo.Lookup(algorithm)
	if err != nil {
		return Hash{}, nil, err
	}
	if !a.IsGenerated() {
		hash, err = Sum(algorithm, header)
		return hash, nil, err
	}
	h := work.Header{Bytes: header, Height: height}
	program, err := a.Program(h)
	if err != nil {
		return Hash{}, nil, err
	}
	return program.Verify(scalar.Native, h)
}

// VerifyAt reports whether the hash of a header at some height meets the target. It fails where SumAt does.
func VerifyAt(algorithm string, height uint64, header []byte, target Target) (bool, error) {
	hash, _, err := SumAt(algorithm, height, header)
	return err == nil && target.MetBy(hash), err
}
