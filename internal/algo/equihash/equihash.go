// Package equihash is the family and the verifier of Equihash, as in section 7.6.1 of the Zcash protocol specification.
//
// A header defines a list of n-bit strings, the leaves, each of k+1 digits. A solution is a binary tree of 2^k
// distinct leaves. Under a node of height h, the leaves' first h digits xor to zero; under the root, all of them do.
package equihash

import "adit/internal/work"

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

// A Solver finds the solutions of batches of nonces. It is not safe for concurrent use, and trusts its caller to keep
// to these rules.
type Solver interface {
	// Shape is how many batches may be unfinished at once, and a count that keeps the device full.
	Shape() (depth int, granule uint32)
	// Start queues count nonces from first, and returns at once. It keeps no reference to the header.
	Start(header []byte, first, count uint32) error
	// Finish waits for the oldest batch. Each proof is a solution as it follows the header in a block. They are
	// distinct, come by ascending nonce and repeat no index, but a faulty device could make a wrong one.
	Finish() ([]work.Candidate, error)
	// Close abandons any unfinished batches.
	Close() error
}
