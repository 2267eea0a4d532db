// Package algo is the table of proof-of-work algorithms: each one's family, and the rules by which pools hand it out.
package algo

import (
	"cmp"

	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
	"adit/internal/work"
)

// An Algorithm is one proof of work, under the name that users and pools know.
type Algorithm struct {
	Name     string
	Aliases  []string
	Outdated string // says so if the coin that it is known for can no longer be mined with it
	// PrefersCPU says that a CPU mines it better than a GPU, so that the CPU is the default device even beside cards.
	PrefersCPU bool
	family.Family
	// Parameter, if set, reads what follows a colon in the name.
	Parameter func(text string) (family.Family, error)

	DifficultyFactor float64   // scales the target that a pool's difficulty stands for; yiimp's, where pools disagree
	HigherFactors    []float64 // at which NOMP or Miningcore take easier shares, in rising order
	Merkle           *MerkleRule
	Dialect          string // of Stratum, by its name in pool/dialect
	RollsVersion     bool   // its pools usually offer version rolling (BIP 310)
	// ForeignChecksum, if set, is why solo mining stops on a node whose addresses lack Bitcoin's checksum.
	ForeignChecksum string
}

// The dialects of the algorithms that can also be mined on a node.
const (
	PlainDialect    = "plain" // Bitcoin's, and the default
	EthashDialect   = "ethash"
	EthProxyDialect = "eth-proxy"
)

// Hash is the proof-of-work hash of a header, by the program that it needs.
func (a *Algorithm) Hash(e interp.Evaluator, h work.Header) ([32]byte, error) {
	p, err := a.Program(h)
	if err != nil {
		return [32]byte{}, err
	}
	hash, _, err := p.Verify(e, h)
	return hash, err
}

// Usual is the program of the sample header, which devices load before any job comes unless they build datasets.
func (a *Algorithm) Usual() family.Program {
	p, err := a.Program(a.Sample())
	if err != nil {
		panic(err) // a fault of the declaration
	}
	return p
}

// Unit is what the algorithm's rates count: "H" for hashes, or another that its programs name.
func (a *Algorithm) Unit() string { return cmp.Or(a.Usual().Info().Unit, "H") }

// IsGenerated reports whether devices build the algorithm's datasets.
func (a *Algorithm) IsGenerated() bool {
	_, ok := a.Family.(family.Generated)
	return ok
}

// UsesHeight reports whether a hash depends on its block's height.
func (a *Algorithm) UsesHeight() bool { return a.IsGenerated() && a.Sample().Height > 0 }

// Shrunk is the algorithm with made-up datasets of about so many bytes, if devices build them.
func (a *Algorithm) Shrunk(bytes uint64) *Algorithm {
	generated, ok := a.Family.(family.Generated)
	if !ok {
		return a
	}
	small := *a
	small.Family = generated.Small(bytes)
	return &small
}

// GeneratedDataset is the one that a device builds for the program to hash this header, or nil.
func GeneratedDataset(p family.Program, h work.Header) *ir.Dataset {
	if c, ok := p.(*chain.Chain); ok && c.Generator != nil {
		return c.DatasetFor(h)
	}
	return nil
}
