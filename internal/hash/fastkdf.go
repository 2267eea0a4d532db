package hash

import (
	"slices"

	"adit/internal/ir"
)

// FastKDF is the key derivation of Doering, "NeoScrypt, a Strong Memory Intensive Key Derivation Function". It keeps
// the password and the salt in two rings of 256 bytes, and reads both at a place that its own digests choose.
//
// Here the salt's ring is kept turned so that the place is its start.
func FastKDF(b *ir.Builder, password, salt []ir.Byte, size int) []ir.Byte {
	const ringSize, words = 256, 64
	ring := func(bytes []ir.Byte) []ir.U32 {
		return ir.Regroup[ir.U32](slices.Repeat(bytes, ringSize/len(bytes)+1)[:ringSize]...)
	}
	a := ring(password)
	state := ir.Repeat(32, append(ring(salt), ir.Const[uint32](b, 0)), func(_ ir.Trip, state []ir.U32) []ir.U32 {
		salt, place := state[:words], state[words]
		digest := keyedBLAKE2s(b, ir.Regroup[ir.Byte](salt[:8]...), ir.Regroup[ir.Byte](turnRing(a, place)[:16]...))
		next := place.Const(0)
		for _, x := range ir.Regroup[ir.U32](digest...) {
			// Only the lowest byte counts, and no carry comes into that.
			next = next.Add(x, x.Shr(8), x.Shr(16), x.Shr(24))
		}
		salt = turnRing(salt, next.Sub(place))
		copy(salt, xorEach(ir.Regroup[ir.U32](digest...), salt))
		return append(salt, next)
	})
	return ir.Regroup[ir.Byte](xorEach(state[:size/4], a)...)
}

// turnRing is the ring of 256 bytes that starts at the byte which the lowest eight bits of by name.
func turnRing(ring []ir.U32, by ir.U32) []ir.U32 {
	for bit := 7; bit >= 0; bit-- {
		mask, turned := bitMask(by, bit), ir.Regroup[ir.U32](rotated(ir.Regroup[ir.Byte](ring...), 1<<bit)...)
		ring = tabulate(len(ring), func(i int) ir.U32 { return choose(mask, turned[i], ring[i]) })
	}
	return ring
}
