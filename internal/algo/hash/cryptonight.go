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
	// Unaddressed cells, the last ones, are filled and folded, but no iteration reaches them.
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
	start := []ir.Block{k[0].Xor(k[2]), k[1].Xor(k[3])}
	if c.TweakBit != 0 {
		salt := xorEach(ir.Regroup[ir.U64](message[35:43]...), ir.Regroup[ir.U64](state[textTo:]...))
		start = append(start, ir.Regroup[ir.Block](salt[0].Const(0), salt[0])...)
	}

	scratch := ir.NewScratch[ir.Block](b, c.Cells, 1)
	c.sweep(b, text, fillKeys, func(cell ir.U32, x ir.Block, encrypt func(ir.Block) ir.Block) ir.Block {
		x = encrypt(x)
		scratch.Store(cell, []ir.Block{x})
		return x
	})
	ir.Repeat(c.Iterations, start, func(_ ir.Trip, registers []ir.Block) []ir.Block { return c.iterate(scratch, registers) })
	text = c.sweep(b, text, foldKeys, func(cell ir.U32, x ir.Block, encrypt func(ir.Block) ir.Block) ir.Block {
		return encrypt(x.Xor(scratch.Load(cell)...))
	})
	scratch.Release()
	return slices.Concat(state[:textFrom], ir.Regroup[ir.Byte](text...), state[textTo:])
}

// sweep visits every cell in turn with a block of the text. The keys and the counter are loop-carried, since the loop has
// too many trips for a table of per-trip values.
func (c CryptoNight) sweep(b *ir.Builder, text, keys []ir.Block, visit func(cell ir.U32, x ir.Block, encrypt func(ir.Block) ir.Block) ir.Block) []ir.Block {
	start := slices.Concat(text, keys, ir.Regroup[ir.Block](zeros[uint32](b, 4)...))
	return ir.Repeat(c.Cells/textBlocks, start, func(_ ir.Trip, state []ir.Block) []ir.Block {
		last := len(state) - 1
		cell := ir.Regroup[ir.U32](state[last])[0]
		for i := range textBlocks {
			state[i] = visit(cell.Add(cell.Const(uint32(i))), state[i], func(x ir.Block) ir.Block {
				for _, key := range state[textBlocks:last] {
					x = x.AESRound(key)
				}
				return x
			})
		}
		state[last] = ir.Regroup[ir.Block](append([]ir.U32{cell.Add(cell.Const(textBlocks))}, zeros[uint32](b, 3)...)...)[0]
		return state
	})[:textBlocks]
}

// iterate works on the registers a and b, which in variant 1 are followed by a salt.
func (c CryptoNight) iterate(scratch ir.Scratch[ir.Block], registers []ir.Block) []ir.Block {
	cellOf := func(x ir.Block) ir.U32 {
		address := ir.Regroup[ir.U32](x)[0]
		return address.Shr(4).And(address.Const(uint32(c.Cells - c.Unaddressed - 1)))
	}
	a, b, salt := registers[0], registers[1], registers[2:]
	first := cellOf(a)
	encrypted := scratch.Load(first)[0].AESRound(a)
	scratch.Store(first, []ir.Block{c.tweak(b.Xor(encrypted))})

	second := cellOf(encrypted)
	found := scratch.Load(second)[0]
	product := fullProduct(ir.Regroup[ir.U64](encrypted)[0], ir.Regroup[ir.U64](found)[0])
	sum := ir.Regroup[ir.Block](addEach(ir.Regroup[ir.U64](a), product)...)[0]
	scratch.Store(second, []ir.Block{sum.Xor(salt...)})
	return slices.Concat([]ir.Block{sum.Xor(found), encrypted}, salt)
}

// tweak flips bits 4 and 5 of byte 11, by the table 1, 0, 3, 0, 1, 1, 3, 1 of three of its bits.
func (c CryptoNight) tweak(x ir.Block) ir.Block {
	if c.TweakBit == 0 {
		return x
	}
	words := ir.Regroup[ir.U32](x)
	w := words[2]
	even, middle, high := w.Shr(24).Not(), w.Shr(24+c.TweakBit), w.Shr(25+c.TweakBit)
	words[2] = w.Xor(even.Or(high).And(w.Const(1)).Shl(28), even.And(middle, w.Const(1)).Shl(29))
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
