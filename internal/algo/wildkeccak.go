package algo

import (
	"fmt"
	"sync"

	"adit/internal/hash"
)

// A Boolberry blob holds numbers of varying length. Its nonce has 64 bits, of which a device varies the lower half.
const leastWildBlob, mostWildBlob = 81, 128

var (
	wildSteps = repeat(2, stage("wildkeccak", hash.WildKeccak))
	wildForms sync.Map // size to *Algorithm
)

func wildKeccak() *Algorithm {
	a := named("wildkeccak", wildForm(leastWildBlob))
	a.formOf = func(blob []byte) (*Algorithm, error) {
		switch {
		case len(blob) < leastWildBlob || len(blob) > mostWildBlob:
			return nil, fmt.Errorf("a wildkeccak blob has %d to %d bytes, not %d", leastWildBlob, mostWildBlob, len(blob))
		case len(blob) == leastWildBlob:
			return a, nil
		}
		return wildForm(len(blob)), nil
	}
	return a
}

func wildForm(size int) *Algorithm {
	a, _ := wildForms.LoadOrStore(size, &Algorithm{
		Name: fmt.Sprint("wildkeccak/", size), Steps: wildSteps, HeaderSize: size, NonceOffset: 1,
		DifficultyFactor: hashesPerDifficulty, Dialect: DialectWildKeccak, dataset: knownDataset,
	})
	return a.(*Algorithm)
}
