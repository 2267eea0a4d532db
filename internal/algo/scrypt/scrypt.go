// Package scrypt has the families of scrypt (RFC 7914) and scrypt-jane with r = p = 1. A factor F stands for
// N = 2^(F+1) cells of 128 bytes.
package scrypt

import (
	"fmt"
	"strconv"

	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/algo/hash"
)

// maxFactor bounds the memory and the time of checking a share, whatever a user or a job asks for.
const maxFactor = 22

// byFactor has a chain for each factor.
type byFactor [maxFactor + 1]*chain.Chain

var (
	classic = newChains("scrypt", hash.PRF{Hash: hash.SHA256, BlockSize: 64}, hash.Salsa(8))
	jane    = newChains("scrypt-jane", hash.PRF{Hash: hash.Keccak512, BlockSize: 72}, hash.ChaCha(8))

	// Litecoin is the family with N = 1024.
	Litecoin family.Family = classic[9]
)

func newChains(name string, prf hash.PRF, core hash.Core) (chains byFactor) {
	expand, shrink := chain.Derive("pbkdf2", prf.PBKDF2, 128), chain.Derive("pbkdf2", prf.PBKDF2, 32)
	for factor := range chains {
		chains[factor] = &chain.Chain{
			Spec:  family.Spec{Name: fmt.Sprint(name, ":", factor), Vectors: name, HeaderSize: 80, NonceOffset: 76, Slow: factor > 12},
			Steps: []chain.Step{expand, chain.Apply("romix", hash.ROMix(2<<factor, core)), shrink},
		}
	}
	return chains
}

func (chains *byFactor) at(factor uint32) (*chain.Chain, error) {
	if factor > maxFactor {
		return nil, fmt.Errorf("%s with factor %d is past the limit of %d, at which each hash takes %d MiB",
			chains[0].Vectors, factor, maxFactor, 128*2<<maxFactor>>20)
	}
	return chains[factor], nil
}

// Parse reads what follows "scrypt:", a factor.
func Parse(text string) (family.Family, error) {
	factor, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return nil, fmt.Errorf("scrypt:F takes a factor from 0 to %d, for N = 2^(F+1), not %q", maxFactor, text)
	}
	return classic.at(uint32(factor))
}
