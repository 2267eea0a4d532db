package hash

import (
	"slices"

	"adit/internal/compiler/ir"
)

// CryptoNight is the memory-hard part of CryptoNote standard 008, which lies between CryptoNightStart and KeccakPermute.
type CryptoNight struct {
	Cells, Iterations int // a cell is an AES block
	// TweakBit is 0 in the original. In variant 1 it is the first of the two high bits of a byte that choose its tweak.
	TweakBit int
	// Unaddressed cells, the last ones, are made and folded, but no iteration reaches them.
	Unaddressed int
}

// The text is the part of Keccak's state that the scratchpad is made from and folded into.
const textFrom, textTo, textBlocks = 64, 192, 8

// CryptoNightStart is all of the state from which Keccak256 takes its digest, and then the round keys of the two AES
// keys that it begins with. They are made here so that the part with the scratchpad needs only one kind of table.
func CryptoNightStart(b *ir.Builder, message []ir.Byte) []ir.Byte {
	state := keccak(b, message, 0x01, 136)
	return slices.Concat(state, aes256Keys(state[:32]), aes256Keys(state[32:64]))
}

// Mix takes a message's CryptoNightStart to the Keccak state with its text replaced.
func (c CryptoNight) Mix(b *ir.Builder, message, started []ir.Byte) []ir.Byte {
	state, keys := started[:keccakStateSize], ir.Regroup[ir.Block](started[keccakStateSize:]...)
	k := ir.Regroup[ir.Block](state[:textTo]...)
	text, fillKeys, foldKeys := k[textFrom/16:], keys[:len(keys)/2], keys[len(keys)/2:]
	var salt []ir.U64
	if c.TweakBit != 0 {
		salt = xorEach(ir.Regroup[ir.U64](message[35:43]...), ir.Regroup[ir.U64](state[textTo:]...))
	}
	scratch := ir.NewScratch[ir.Block](b, c.Cells-c.Unaddressed, 1)
	last := sweep(b, c.Cells-c.Unaddressed, text, fillKeys, func(cell ir.U32, x, keys []ir.Block) {
		for i := range x {
			x[i] = encrypt(x[i], keys)
			scratch.Store(cell.Add(cell.Const(uint32(i))), x[i:i+1])
		}
	})
	// The salt rides in the state, since the loop has too many trips for a table of per-trip values.
	ir.RepeatPair(c.Iterations, append(ir.Regroup[ir.U64](k[0].Xor(k[2])), salt...), []ir.Block{k[1].Xor(k[3])}, func(_ ir.Trip, a []ir.U64, b []ir.Block) {
		c.iterate(scratch, a[:2], &b[0], a[2:])
	})
	text = sweep(b, c.Cells-c.Unaddressed, text, foldKeys, func(cell ir.U32, x, keys []ir.Block) {
		for i := range x {
			x[i] = encrypt(x[i].Xor(scratch.Load(cell.Add(cell.Const(uint32(i))))...), keys)
		}
	})
	scratch.Release()
	if c.Unaddressed > 0 { // those cells need no memory: each is folded in as it is made
		text = sweep(b, c.Unaddressed, slices.Concat(text, last), keys, func(_ ir.U32, x, keys []ir.Block) {
			for i := range textBlocks {
				x[textBlocks+i] = encrypt(x[textBlocks+i], keys[:len(fillKeys)])
				x[i] = encrypt(x[i].Xor(x[textBlocks+i]), keys[len(fillKeys):])
			}
		})[:textBlocks]
	}
	return slices.Concat(state[:textFrom], ir.Regroup[ir.Byte](text...), state[textTo:])
}

// sweep takes a text over some cells, as many at a time as it has blocks. The keys and the counter are loop-carried, as
// the salt is.
func sweep(b *ir.Builder, cells int, text, keys []ir.Block, visit func(cell ir.U32, text, keys []ir.Block)) []ir.Block {
	_, state := ir.RepeatPair(cells/textBlocks, zeros[uint32](b, 1), slices.Concat(text, keys), func(_ ir.Trip, cell []ir.U32, state []ir.Block) {
		visit(cell[0], state[:len(text)], state[len(text):])
		cell[0] = cell[0].Add(cell[0].Const(textBlocks))
	})
	return state[:len(text)]
}

func encrypt(x ir.Block, keys []ir.Block) ir.Block {
	for _, key := range keys {
		x = x.AESRound(key)
	}
	return x
}

// iterate changes the registers a and b in place. Only variant 1 has a salt.
func (c CryptoNight) iterate(scratch ir.Scratch[ir.Block], a []ir.U64, b *ir.Block, salt []ir.U64) {
	cellOf := func(x ir.U64) ir.U32 {
		address := ir.Regroup[ir.U32](x)[0]
		return address.Shr(4).And(address.Const(uint32(c.Cells - c.Unaddressed - 1)))
	}
	first := cellOf(a[0])
	encrypted := scratch.Load(first)[0].AESRound(ir.Regroup[ir.Block](a...)[0])
	scratch.Store(first, []ir.Block{c.tweak(b.Xor(encrypted))})
	*b = encrypted

	factor := ir.Regroup[ir.U64](encrypted)[0]
	second := cellOf(factor)
	scratch.Prefetch(second)
	found := ir.Regroup[ir.U64](scratch.Load(second)...)
	high, low := ir.FullProduct(factor, found[0])
	sum := addEach(a, []ir.U64{high, low})
	scratch.Store(second, ir.Regroup[ir.Block](sum[0], sum[1].Xor(salt...)))
	copy(a, xorEach(sum, found))
	scratch.Prefetch(cellOf(a[0]))
}

// tweak flips bits 4 and 5 of byte 11, by the table 1, 0, 3, 0, 1, 1, 3, 1 of three of its bits. All four words are
// treated alike, so that the block can stay in a vector. Elsewhere, what the mask makes needless is dropped.
func (c CryptoNight) tweak(x ir.Block) ir.Block {
	if c.TweakBit == 0 {
		return x
	}
	words := ir.Regroup[ir.U32](x)
	for i, w := range words {
		mask := w.Const([4]uint32{2: 1 << 28}[i])
		even, middle, high := w.Shl(4).Not(), w.Shr(c.TweakBit-4), w.Shr(c.TweakBit-3)
		words[i] = w.Xor(even.Or(high).And(mask), even.And(middle, mask).Shl(1))
	}
	return ir.Regroup[ir.Block](words...)[0]
}

// aes256Keys is the first ten round keys of FIPS 197, section 5.2.
func aes256Keys(key []ir.Byte) []ir.Byte {
	w := ir.Regroup[ir.U32](key...)
	for i := len(w); i < 40; i++ {
		x := w[i-1]
		if i%4 == 0 {
			bytes := ir.Regroup[ir.Byte](x)
			x = ir.Regroup[ir.U32](tabulate(4, func(k int) ir.Byte { return ir.AESSBox.Of(bytes[k]) })...)[0]
		}
		if i%8 == 0 {
			x = x.RotR(8).Xor(x.Const(1 << (i/8 - 1)))
		}
		w = append(w, w[i-8].Xor(x))
	}
	return ir.Regroup[ir.Byte](w...)
}
