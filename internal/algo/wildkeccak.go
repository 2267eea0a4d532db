package algo

import (
	stdsha256 "crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sync"

	"adit/internal/hash"
	"adit/internal/ir"
)

// A Boolberry blob holds numbers of varying length. Its nonce has 64 bits, of which a device varies the lower half.
const leastWildBlob, mostWildBlob = 81, 128

const entryWords = ir.EntryBytes / 4

var (
	wildSteps = repeat(2, stage("wildkeccak", hash.WildKeccak))
	wildForms sync.Map // size to *Algorithm

	// knownDataset is the one that the known answers were made with.
	knownDataset = sync.OnceValue(func() *ir.Dataset { return MadeUpDataset(4099) })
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

// MadeUpDataset stands in for a chain's. Its entry i is the SHA-256 of i as four little-endian bytes.
func MadeUpDataset(entries int) *ir.Dataset {
	words := make([]uint32, entryWords, entryWords*(1+entries))
	for i := range uint32(entries) {
		entry := stdsha256.Sum256(binary.LittleEndian.AppendUint32(make([]byte, 0, 4), i))
		for word := range slices.Chunk(entry[:], 4) {
			words = append(words, binary.LittleEndian.Uint32(word))
		}
	}
	return DatasetIn(words)
}

// DatasetIn is ir.NewDataset without the copy, which matters at hundreds of megabytes. The words are a blank cell,
// which it fills in, and then 1 to ir.MaxEntries entries.
func DatasetIn(words []uint32) *ir.Dataset {
	entries := uint64(len(words)/entryWords - 1)
	reciprocal := math.MaxUint64 / entries
	words[0], words[2], words[3] = uint32(entries), uint32(reciprocal), uint32(reciprocal>>32)
	return &ir.Dataset{Words: words}
}

// Dataset is the table that the algorithm's hash reads, or nil if it reads none. As declared, and in each form, that
// is the made-up one of the known answers, which is good only for testing a device: see With.
func (a *Algorithm) Dataset() *ir.Dataset {
	if a.dataset == nil {
		return nil
	}
	return a.dataset()
}

// With is a copy of an algorithm that reads a dataset, which reads this one. It has the same forms, so a device needs
// to load nothing anew: a range brings its dataset.
func (a *Algorithm) With(dataset *ir.Dataset) *Algorithm {
	bound := *a
	bound.dataset = func() *ir.Dataset { return dataset }
	return &bound
}
