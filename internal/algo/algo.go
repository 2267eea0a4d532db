// Package algo is the table of proof-of-work algorithms: each one's family, and the rules by which pools hand it out.
package algo

import (
	"cmp"

	"adit/internal/algo/family"
	"adit/internal/compiler/interp"
	"adit/internal/work"
)

// An Algorithm is one proof of work, under the name that users and pools know.
type Algorithm struct {
	Name     string
	Aliases  []string
	Outdated string // says so if the coin that it is known for can no longer be mined with it
	family.Family
	// Parameter, if set, reads what follows a colon in the name.
	Parameter func(text string) (family.Family, error)

	DifficultyFactor float64   // scales the target that a pool's difficulty stands for; yiimp's, where pools disagree
	HigherFactors    []float64 // at which NOMP or Miningcore take easier shares, in rising order
	Merkle           *MerkleRule
	Dialect          Dialect
}

// Hash is the proof-of-work hash of a header, by the program that it needs.
func (a *Algorithm) Hash(e interp.Evaluator, h work.Header) ([32]byte, error) {
	p, err := a.Program(h)
	if err != nil {
		return [32]byte{}, err
	}
	return p.Hash(e, h)
}

// Usual is the program of the sample header, which devices load before any job comes.
func (a *Algorithm) Usual() family.Program {
	p, err := a.Program(a.Sample())
	if err != nil {
		panic(err) // a fault of the declaration
	}
	return p
}

// Unit is what the algorithm's rates count: "H" for hashes, or another that its programs name.
func (a *Algorithm) Unit() string { return cmp.Or(a.Usual().Info().Unit, "H") }

// A Dialect is a way in which Stratum jobs become headers and shares are submitted.
type Dialect int

// The dialects.
const (
	DialectPlain      Dialect = iota // Bitcoin's
	DialectLBRY                      // a job also has the claim trie's root, which follows the Merkle root in the header
	DialectDecred                    // the coinbase fields hold the header itself, and there is no Merkle step
	DialectSia                       // the header is the parent's id, a 64-bit nonce, the time and a BLAKE2b Merkle root
	DialectHeavy                     // as DialectMjollnir, and a vote and the job's reward follow the nonce
	DialectMjollnir                  // a share's time and nonce are sent as the header's bytes
	DialectPhi2                      // a job may have two more roots, which follow the nonce
	DialectLogin                     // CryptoNote's: a job is a finished header with its target
	DialectWildKeccak                // as DialectLogin, with a nonce of 64 bits and with additions to the scratchpad
	DialectZcash                     // ZIP 301: a job is the header's fields, and a share has a solution
)

// LogsIn reports whether the dialect is CryptoNote's JSON-RPC, and not Stratum V1.
func (d Dialect) LogsIn() bool { return d == DialectLogin || d == DialectWildKeccak }

// SubmitsHeaderBytes reports whether a share's time and nonce are little-endian on the wire, the reverse of the usual.
func (d Dialect) SubmitsHeaderBytes() bool { return d == DialectHeavy || d == DialectMjollnir }
