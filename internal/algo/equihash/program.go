package equihash

import (
	"crypto/sha256"
	"fmt"

	"adit/internal/algo/family"
	"adit/internal/compiler/interp"
	"adit/internal/work"
)

// A Program finds solutions, a few or none for each nonce. What is hashed is the header with a solution after it.
// It is also its own family.Family.
type Program struct{ family.Spec }

// Mined is the program of Zcash's size.
var Mined = &Program{family.Spec{Name: "equihash", HeaderSize: HeaderSize, NonceOffset: NonceOffset, Unit: "Sol", Slow: true}}

func (p *Program) String() string { return fmt.Sprintf("Equihash %d,%d", Zcash.N, Zcash.K) }

// Program implements family.Family. It takes a header with a solution or without.
func (p *Program) Program(h work.Header) (family.Program, error) {
	if len(h.Bytes) != HeaderSize && len(h.Bytes) != HeaderSize+SolutionSize {
		return nil, fmt.Errorf("an equihash header has %d bytes with its solution and %d without, not %d", HeaderSize+SolutionSize, HeaderSize, len(h.Bytes))
	}
	return p, nil
}

// Sample implements family.Family.
func (p *Program) Sample() work.Header { return p.SampleHeader() }

// Verify implements family.Program.
func (p *Program) Verify(e interp.Evaluator, h work.Header) (hash [32]byte, proof []byte, err error) {
	if len(h.Bytes) != HeaderSize+SolutionSize {
		return hash, nil, fmt.Errorf("an equihash header has %d bytes with its solution, not %d", HeaderSize+SolutionSize, len(h.Bytes))
	}
	if err := Zcash.Verify(e, h.Bytes); err != nil {
		return hash, nil, fmt.Errorf("%w Equihash solution: %w", family.ErrBadProof, err)
	}
	return HashUnverified(h.Bytes), h.Bytes[HeaderSize:], nil
}

// HashUnverified is the hash of a header and the solution that follows it, whether that is valid or not.
func HashUnverified(solved []byte) [32]byte {
	once := sha256.Sum256(solved)
	return sha256.Sum256(once[:])
}
