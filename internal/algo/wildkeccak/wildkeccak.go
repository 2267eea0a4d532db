// Package wildkeccak is Boolberry's family, and the scratchpad that its chain builds and its hash reads.
package wildkeccak

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sync"

	"adit/internal/algo/chain"
	"adit/internal/algo/cryptonote"
	"adit/internal/algo/family"
	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
	"adit/internal/work"
)

// Boolberry is the family. A header's Dataset is a Pad's Data. Its nonce has 64 bits, of which a device varies the lower half.
var Boolberry = &cryptonote.Coin{Name: "wildkeccak", Eras: []cryptonote.Era{{LastVersion: cryptonote.AnyVersion, Hash: &cryptonote.Hash{
	Spec:    family.Spec{Name: "wildkeccak", HeaderSize: 81, NonceOffset: 1},
	Steps:   slices.Repeat([]chain.Step{chain.Apply("wildkeccak", hash.WildKeccak)}, 2),
	Dataset: fromJob{},
}}}}

type fromJob struct{}

func (fromJob) For(h work.Header) *ir.Dataset {
	data, _ := h.Dataset.(*ir.Dataset)
	return data
}

func (fromJob) Sample(h *work.Header) { h.Dataset = knownData() }

// knownData is the scratchpad that the known answers were made with.
var knownData = sync.OnceValue(func() *ir.Dataset { return MadeUp(4099) })

// MadeUp stands in for the chain's scratchpad. Its entry i is the SHA-256 of i as four little-endian bytes.
func MadeUp(entries int) *ir.Dataset {
	words := ir.NewDatasetWords(entries)
	for i := range uint32(entries) {
		entry := sha256.Sum256(binary.LittleEndian.AppendUint32(make([]byte, 0, 4), i))
		words = ir.AppendEntries(words, entry[:])
	}
	return ir.DatasetIn(words)
}
