package hash

import (
	"slices"

	"adit/internal/compiler/ir"
)

// FastKDF is the key derivation of Doering, "NeoScrypt, a Strong Memory Intensive Key Derivation Function". It keeps
// the password and the salt in two rings of 256 bytes, and reads both at an offset that its own digests choose.
func FastKDF(b *ir.Builder, password, salt []ir.Byte, size int) []ir.Byte {
	const ringSize, keyWords = 256, 8
	ring := func(bytes []ir.Byte) []ir.U32 {
		return ir.Regroup[ir.U32](slices.Repeat(bytes, ringSize/len(bytes)+1)[:ringSize]...)
	}
	a, first := ring(password), ring(salt)
	state := ir.Repeat(32, slices.Concat(zeros[uint32](b, 1), first[:keyWords], first), func(_ ir.Trip, state []ir.U32) []ir.U32 {
		offset, key, salt := state[0], state[1:][:keyWords], state[1+keyWords:]
		digest := ir.Regroup[ir.U32](keyedBLAKE2s(b, ir.Regroup[ir.Byte](key...), ir.Regroup[ir.Byte](readRing(a, offset)[:16]...))...)
		offset = offset.Const(0)
		for _, x := range digest {
			// Only the lowest byte counts, and no carry comes into that.
			offset = offset.Add(x, x.Shr(8), x.Shr(16), x.Shr(24))
		}
		change := writeRing(slices.Concat(digest, zeros[uint32](b, len(salt)-keyWords)), offset)
		return slices.Concat([]ir.U32{offset}, xorEach(digest, readRing(salt, offset)), xorEach(salt, change))
	})
	return ir.Regroup[ir.Byte](xorEach(readRing(state[1+keyWords:], state[0])[:size/4], a)...)
}

// readRing rotates a ring of 256 bytes to start at offset mod 256. The long rotations come first, so that most of the
// work is dead code if only the start is read.
func readRing(ring []ir.U32, offset ir.U32) []ir.U32 {
	for bit := 7; bit >= 0; bit-- {
		ring = rotateRingIf(bitMask(offset, bit), ring, 1<<bit)
	}
	return ring
}

// writeRing inverts readRing. The short rotations come first, so that most of the work folds if only the start is not
// zero.
func writeRing(ring []ir.U32, offset ir.U32) []ir.U32 {
	for bit := range 8 {
		ring = rotateRingIf(bitMask(offset, bit), ring, -1<<bit)
	}
	return ring
}

func rotateRingIf(mask ir.U32, ring []ir.U32, bytes int) []ir.U32 {
	moved := ir.Regroup[ir.U32](rotated(ir.Regroup[ir.Byte](ring...), bytes)...)
	return tabulate(len(ring), func(i int) ir.U32 { return choose(mask, moved[i], ring[i]) })
}
