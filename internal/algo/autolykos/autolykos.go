// Package autolykos is Ergo's family, Autolykos 2 of the ErgoPow paper. Every number in it is big-endian. A device
// makes its table anew for each block; the host computes just the entries that a hash reads.
package autolykos

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
	"adit/internal/work"
)

const (
	entryWords = 8
	summed     = 32 // entries

	present = 1_950_000 // about the chain's height today
	// keptTables are the last, the present and the next. They take no memory of the host's.
	keptTables = 3
)

// Ergo is the family. A header is the block's message and then the nonce.
var Ergo = newCoin(0)

type coin struct {
	*chain.Chain
	smallEntries uint32
	tables       family.Recent[uint64, *ir.Dataset]
}

func newCoin(smallEntries uint32) *coin {
	c := &coin{smallEntries: smallEntries}
	c.Chain = &chain.Chain{
		Spec:  family.Spec{Name: "autolykos2", HeaderSize: 40, NonceOffset: 36, BigEndian: true},
		Steps: []chain.Step{chain.Apply("autolykos2", pow)}, Dataset: byHeight{c}, Generator: generator,
	}
	return c
}

func (c *coin) Program(h work.Header) (family.Program, error) {
	if h.Height > math.MaxInt32 {
		return nil, fmt.Errorf("no autolykos2 chain has a block %d", h.Height)
	}
	return c.Chain.Program(h)
}

func (c *coin) Small(bytes uint64) family.Family { return newCoin(uint32(bytes/(4*entryWords)) | 1) }

func (c *coin) Next(h work.Header) []work.Header {
	return []work.Header{{Bytes: h.Bytes, Height: h.Height + 1}}
}

type byHeight struct{ *coin }

func (byHeight) Sample(h *work.Header) { h.Height = present }

func (s byHeight) For(h work.Header) *ir.Dataset {
	return s.tables.Get(h.Height, keptTables, func() *ir.Dataset {
		name, entries := fmt.Sprint("autolykos2 block ", h.Height), entriesAt(h.Height)
		if s.smallEntries > 0 {
			name, entries = fmt.Sprintf("%s, cut to %d KiB", name, s.smallEntries*4*entryWords>>10), s.smallEntries
		}
		return &ir.Dataset{
			Params: append(hash.DivisorWords(entries), uint32(h.Height)),
			Recipe: &ir.Recipe{Name: name, Generator: generator, Entries: entries, Source: func() *ir.Dataset { return nil }},
		}
	})
}

// entriesAt is N, which grows by 5% at a time.
func entriesAt(height uint64) uint32 {
	const first, every, last = 614_400, 51_200, 4_198_400
	n := uint32(1 << 26)
	for step := uint64(first); step <= min(height, last); step += every {
		n = n / 100 * 105
	}
	return n
}

// A job's parameters are N and the height.
var generator = &ir.Generator{Params: 4, EntryWords: entryWords, Entry: entry}

// entry is the last 31 bytes of a hash, as the words of a number, lowest first.
func entry(b *ir.Builder, index ir.U32) []ir.U32 {
	var counters []byte
	for i := range uint64(1024) {
		counters = binary.BigEndian.AppendUint64(counters, i)
	}
	_, height := hash.DivisorIn(b.Params)
	digest := hash.BLAKE2bLong(b, ir.ToBigEndian(index, height[0]), counters)
	digest[0] = ir.Const[uint8](b, 0)
	return ir.Regroup[ir.U32](reversed(digest)...)
}

func pow(b *ir.Builder, header []ir.Byte) []ir.Byte {
	n, _ := hash.DivisorIn(b.Params)
	read := func(index ir.U32) []ir.U32 {
		if b.Light {
			return entry(b, index)
		}
		return ir.Regroup[ir.U32](ir.Fetch[ir.U64](index, entryWords/2)...)
	}
	first := read(n.Remainder64(ir.FromBigEndian[uint64](hash.BLAKE2b(b, header)[24:]...)[0]))
	seed := hash.BLAKE2b(b, slices.Concat(reversed(ir.Regroup[ir.Byte](first...))[1:], header))

	// The seed turns by a byte for each index. Each word is summed in 64 bits, and carried only at the end.
	zero := ir.Const[uint32](b, 0)
	state := slices.Concat(ir.Regroup[ir.U64](seed...), ir.Consts(b, make([]uint64, entryWords)...))
	state = ir.Repeat(summed, state, func(_ ir.Trip, state []ir.U64) []ir.U64 {
		seed, sums := ir.Regroup[ir.Byte](state[:4]...), state[4:]
		for i, word := range read(n.Remainder(ir.FromBigEndian[uint32](seed[:4]...)[0])) {
			sums[i] = sums[i].Add(ir.Regroup[ir.U64](word, zero)...)
		}
		return slices.Concat(ir.Regroup[ir.U64](slices.Concat(seed[1:], seed[:1])...), sums)
	})
	var sum []ir.U32
	carry := ir.Const[uint64](b, 0)
	for _, column := range state[4:] {
		carry = column.Add(carry.Shr(32))
		sum = append(sum, ir.Regroup[ir.U32](carry)[0])
	}
	return reversed(hash.BLAKE2b(b, reversed(ir.Regroup[ir.Byte](sum...))))
}

func reversed(bytes []ir.Byte) []ir.Byte {
	bytes = slices.Clone(bytes)
	slices.Reverse(bytes)
	return bytes
}
