// Package algo declares the proof-of-work algorithms: their stages, header layouts, Merkle rules and difficulty
// factors.
package algo

// An Algorithm is one proof of work.
type Algorithm struct {
	Name             string
	Aliases          []string
	HeaderSize       int
	NonceOffset      int     // of a 32-bit little-endian number
	DifficultyFactor float64 // scales the target that a pool's difficulty stands for
	Merkle           MerkleRule
	Dialect          Dialect

	// Steps is the chain. If Order is set, it is instead the set of stages that a chain is drawn from.
	Steps []Step
	// Order gives the chain of a header, where that depends on the job. It has no forks and ignores the nonce.
	Order func(header []byte) []Step
}

// Chain is the steps that hash this header.
func (a *Algorithm) Chain(header []byte) []Step {
	if a.Order != nil {
		return a.Order(header)
	}
	return a.Steps
}

// A Dialect is a way in which Stratum jobs become headers and shares are submitted.
type Dialect int

// The dialects.
const (
	DialectPlain  Dialect = iota // Bitcoin's
	DialectLBRY                  // a job also has the claim trie's root, which follows the Merkle root in the header
	DialectDecred                // the coinbase fields hold the header itself, and there is no Merkle step
	DialectSia                   // the header is the parent's id, a 64-bit nonce, the time and the Merkle root
)
