package algo

import (
	stdsha256 "crypto/sha256"
	"fmt"

	"adit/internal/algo/equihash"
)

func zcashEquihash() *Algorithm {
	return &Algorithm{
		Name: "equihash", Aliases: []string{"equi"}, Solves: true, Slow: true, Dialect: DialectZcash,
		HeaderSize: equihash.HeaderSize, NonceOffset: equihash.NonceOffset,
		DifficultyFactor: 1 << 24, // ccminer's scale, where the target of difficulty 1 begins 00ffff
	}
}

// Unit is what the algorithm's rates count: "H" for hashes, or "Sol" for solutions.
func (a *Algorithm) Unit() string {
	if a.Solves {
		return "Sol"
	}
	return "H"
}

// HashUnverified is the hash of a header and the solution that follows it, whether that is valid or not.
func HashUnverified(solved []byte) [32]byte { return twice(stdsha256.Sum256, solved) }

func hashSolved(solved []byte) ([32]byte, error) {
	if want := equihash.HeaderSize + equihash.SolutionSize; len(solved) != want {
		return [32]byte{}, fmt.Errorf("an equihash header has %d bytes with its solution, not %d", want, len(solved))
	}
	if err := equihash.Verify(solved); err != nil {
		return [32]byte{}, fmt.Errorf("invalid Equihash solution: %w", err)
	}
	return HashUnverified(solved), nil
}
