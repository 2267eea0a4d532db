// Package equihash is the family and the verifier of Equihash, as in section 7.6.1 of the Zcash protocol specification.
//
// A header defines a list of n-bit strings, the leaves, each of k+1 digits. A solution is a binary tree of 2^k
// distinct leaves. Under a node of height h, the leaves' first h digits xor to zero; under the root, all of them do.
package equihash

import (
	"errors"
	"fmt"

	"adit/internal/work"
)

const (
	// HeaderSize is the length of a block's header before its solution.
	HeaderSize = 140
	// NonceOffset is where a header has the little-endian number that a solver varies: the end of its 32-byte nonce.
	NonceOffset = 136
	// SolutionSize is the length of a solution of Zcash's, with the three bytes that state the length of the rest.
	SolutionSize = 1347
)

// Params is one size of the problem. N is a multiple of 8 and of K+1.
type Params struct{ N, K int }

// Zcash is the size that is mined. Smaller ones let tests run a GPU's solver in an emulator.
var Zcash = Params{N: 200, K: 9}

// DigitBits is how many bits collide at each height of the tree.
func (p Params) DigitBits() int { return p.N / (p.K + 1) }

// Leaves is the length of a header's list.
func (p Params) Leaves() int { return 1 << p.indexBits() }

func (p Params) indexBits() int { return p.DigitBits() + 1 }

// A Solver finds the solutions of batches of nonces. It is not safe for concurrent use.
type Solver interface {
	// Shape is how many batches may be unfinished at once, and a count that keeps the device full.
	Shape() (depth int, granule uint32)
	// Start queues count nonces from first, and returns at once. It keeps no reference to the header.
	Start(header []byte, first, count uint32) error
	// Finish waits for the oldest batch. Each proof is a solution as it follows the header in a block. They are distinct, come by ascending nonce and repeat no index, but
	// a faulty device could make a wrong one: the caller verifies those that it submits.
	Finish() ([]work.Candidate, error)
	// Close abandons any unfinished batches.
	Close() error
}

// CheckBatch is the error, if any, of a Solver's Start that already has so many batches unfinished.
func CheckBatch(s Solver, unfinished int, header []byte, first, count uint32) error {
	switch depth, _ := s.Shape(); {
	case len(header) != HeaderSize:
		return fmt.Errorf("an Equihash header has %d bytes, not %d", HeaderSize, len(header))
	case uint64(first)+uint64(count) > 1<<32:
		return fmt.Errorf("%d nonces from %d run past the last one", count, first)
	case unfinished >= depth:
		return fmt.Errorf("%d batches are unfinished already", unfinished)
	}
	return nil
}

// The errors of a Finish that has no batch to wait for, and of a Start after Close.
var (
	ErrIdle   = errors.New("no batch is unfinished")
	ErrClosed = errors.New("the solver is closed")
)
