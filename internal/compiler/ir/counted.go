package ir

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// A counted dataset has entries of 32 bytes, after a cell that holds their number and its reciprocal. So a kernel needs
// nothing but its address, and one kernel serves every size.

// The size of an entry of a counted dataset.
const (
	EntryBytes = 32
	EntryWords = EntryBytes / 4
)

// MaxEntries keeps the offset of every entry within 31 bits.
const MaxEntries = 1<<31/EntryBytes - 1

var countedCells = Memory{Width: EntryBytes / 8, Type: Type64, Counted: true}

// NewDataset copies a run of entries.
func NewDataset(entries []byte) (*Dataset, error) {
	count := len(entries) / EntryBytes
	if count == 0 || count > MaxEntries || len(entries)%EntryBytes != 0 {
		return nil, fmt.Errorf("%d bytes are not 1 to %d entries of %d bytes", len(entries), MaxEntries, EntryBytes)
	}
	return DatasetIn(AppendEntries(NewDatasetWords(count), entries)), nil
}

// NewDatasetWords begins the words for DatasetIn, with room to append so many entries.
func NewDatasetWords(entries int) []uint32 { return make([]uint32, EntryWords, EntryWords*(1+entries)) }

// AppendEntries appends whole entries as a dataset's words.
func AppendEntries(words []uint32, entries []byte) []uint32 {
	for word := range slices.Chunk(entries, 4) {
		words = append(words, binary.LittleEndian.Uint32(word))
	}
	return words
}

// DatasetIn takes over the words of cell 0, which it fills in, and of 1 to MaxEntries entries. It makes no copy, since
// they may be hundreds of megabytes.
func DatasetIn(words []uint32) *Dataset {
	entries := uint64(len(words)/EntryWords - 1)
	reciprocal := math.MaxUint64 / entries
	words[0], words[2], words[3] = uint32(entries), uint32(reciprocal), uint32(reciprocal>>32)
	return &Dataset{Words: words}
}

// Entries is how many entries the dataset has.
func (d *Dataset) Entries() int { return int(d.Words[0]) }

// DatasetSize is the number of entries in the job's dataset, and 2^64 - 1 divided by that.
func DatasetSize(b *Builder) (entries U32, reciprocal U64) {
	cell := fetch[U64](Const[uint32](b, 0), countedCells)
	return Regroup[U32](cell[0])[0], cell[1]
}

// DatasetEntry reads an entry, which must exist.
func DatasetEntry(index U32) []U64 { return fetch[U64](index.Add(index.Const(1)), countedCells) }
