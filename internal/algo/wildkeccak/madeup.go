package algo

import (
	stdsha256 "crypto/sha256"
	"encoding/binary"
	"sync"

	"adit/internal/compiler/ir"
)

// knownDataset is the one that the known answers were made with.
var knownDataset = sync.OnceValue(func() *ir.Dataset { return MadeUpDataset(4099) })

// MadeUpDataset stands in for a chain's. Its entry i is the SHA-256 of i as four little-endian bytes.
func MadeUpDataset(entries int) *ir.Dataset {
	words := ir.NewDatasetWords(entries)
	for i := range uint32(entries) {
		entry := stdsha256.Sum256(binary.LittleEndian.AppendUint32(make([]byte, 0, 4), i))
		words = ir.AppendEntries(words, entry[:])
	}
	return ir.DatasetIn(words)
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
