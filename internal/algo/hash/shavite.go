package hash

import (
	"slices"

	"adit/internal/compiler/ir"
)

// SHAvite512 is SHAvite-3-512 of Biham and Dunkelman, "The SHAvite-3 Hash Function", as tweaked for the second
// round, with no salt.
func SHAvite512(b *ir.Builder, message []ir.Byte) []ir.Byte {
	const blockSize, digestBits = 128, 512
	h := slices.Repeat([]ir.Block{constBlock(b, 0)}, 4)
	for _, seed := range []int{0, digestBits} {
		h = shaviteCompress(b, h, ir.Consts(b, littleEndian(seed, blockSize)...), 0)
	}
	trailer := slices.Concat(littleEndian(8*len(message), 16), littleEndian(digestBits, 2))
	for i, block := range blocks(pad(b, message, 0x80, blockSize, trailer), blockSize) {
		h = shaviteCompress(b, h, block, bitCounter(len(message), i, blockSize))
	}
	return ir.Regroup[ir.Byte](h...)
}

// shaviteCompress runs 14 rounds. The message is the first one's eight keys; after that the odd rounds make theirs
// with AES and the even rounds linearly.
func shaviteCompress(b *ir.Builder, h []ir.Block, block []ir.Byte, counter uint64) []ir.Block {
	keys := ir.Regroup[ir.Block](block...)
	state := ir.Repeat(6, slices.Concat(shaviteRound(h, keys), keys), func(t ir.Trip, state []ir.Block) []ir.Block {
		keys := shaviteMixKeys(state[4:], func(i int) ir.Block {
			return ir.PerTrip(t, func(trip int) ir.Block { return shaviteCounter(b, counter, 2*trip+1, i) })
		})
		p := shaviteRound(state[:4], keys)
		keys = shaviteSpreadKeys(keys)
		return slices.Concat(shaviteRound(p, keys), keys)
	})
	keys = shaviteMixKeys(state[4:], func(i int) ir.Block { return shaviteCounter(b, counter, 13, i) })
	return xorEach(shaviteRound(state[:4], keys), h)
}

// shaviteRound is a Feistel round on four blocks. Each xor after an AES round is written as that round's key.
func shaviteRound(p, keys []ir.Block) []ir.Block {
	f := func(left, right ir.Block, k []ir.Block) ir.Block {
		return right.Xor(k[0]).AESRound(k[1]).AESRound(k[2]).AESRound(k[3]).AESRound(left)
	}
	return []ir.Block{p[3], f(p[0], p[1], keys[:4]), p[1], f(p[2], p[3], keys[4:])}
}

func shaviteMixKeys(keys []ir.Block, counter func(i int) ir.Block) []ir.Block {
	keys = slices.Clone(keys)
	for i := range 8 {
		keys = append(keys, shaviteStraddle(keys[i], keys[i]).AESRound(keys[i+7].Xor(counter(i))))
	}
	return keys[8:]
}

func shaviteSpreadKeys(keys []ir.Block) []ir.Block {
	keys = slices.Clone(keys)
	for i := range 8 {
		keys = append(keys, keys[i].Xor(shaviteStraddle(keys[i+6], keys[i+7])))
	}
	return keys[8:]
}

// shaviteStraddle is the last three words of x and the first of y.
func shaviteStraddle(x, y ir.Block) ir.Block {
	return ir.Regroup[ir.Block](ir.Regroup[ir.U32](x, y)[1:5]...)[0]
}

// shaviteCounter is what a key of a round takes in: at four places the counter's words, reordered and with the
// last complemented, and zero elsewhere.
func shaviteCounter(b *ir.Builder, counter uint64, round, key int) ir.Block {
	c := [4]uint32{uint32(counter), uint32(counter >> 32)}
	words := map[[2]int][4]uint32{
		{1, 0}:  {c[0], c[1], c[2], ^c[3]},
		{5, 1}:  {c[3], c[2], c[1], ^c[0]},
		{9, 7}:  {c[2], c[3], c[0], ^c[1]},
		{13, 6}: {c[1], c[0], c[3], ^c[2]},
	}[[2]int{round, key}]
	return ir.Regroup[ir.Block](ir.Consts(b, words[:]...)...)[0]
}
