package hash

import (
	"math/bits"
	"slices"

	"adit/internal/compiler/ir"
)

// Luffa512 is Luffa-512 of De Cannière, Sato and Watanabe, "Hash Function Luffa: Specification", version 2.0.1.
func Luffa512(b *ir.Builder, message []ir.Byte) (digest []ir.Byte) {
	lanes := tabulate(5, func(j int) []ir.U32 { return ir.Consts(b, luffaIV[j][:]...) })
	for _, block := range blocks(pad(b, message, 0x80, 32, nil), 32) {
		lanes = luffaRound(lanes, ir.FromBigEndian[uint32](block...))
	}
	for range 2 {
		lanes = luffaRound(lanes, zeros[uint32](b, 8))
		digest = append(digest, ir.ToBigEndian(xorEach(lanes[0], lanes[1:]...)...)...)
	}
	return digest
}

// luffaRound is the message injection MI, then each lane's permutation.
func luffaRound(lanes [][]ir.U32, m []ir.U32) [][]ir.U32 {
	sum := luffaDouble(xorEach(lanes[0], lanes[1:]...))
	lanes = tabulate(5, func(j int) []ir.U32 { return xorEach(lanes[j], sum) })
	for _, neighbour := range []int{1, -1} {
		lanes = tabulate(5, func(j int) []ir.U32 { return xorEach(luffaDouble(lanes[j]), lanes[mod(j+neighbour, 5)]) })
	}
	for j := range lanes {
		lanes[j], m = xorEach(lanes[j], m), luffaDouble(m)
	}
	return tabulate(5, func(j int) []ir.U32 { return luffaPermute(lanes[j], j) })
}

// luffaDouble multiplies by X, modulo X^8 + X^4 + X^3 + X + 1.
func luffaDouble(a []ir.U32) []ir.U32 {
	return []ir.U32{a[7], a[0].Xor(a[7]), a[1], a[2].Xor(a[7]), a[3].Xor(a[7]), a[4], a[5], a[6]}
}

// luffaPermute is Q_j.
func luffaPermute(a []ir.U32, j int) []ir.U32 {
	tweaked := slices.Concat(a[:4], tabulate(4, func(i int) ir.U32 { return a[4+i].RotL(j) }))
	return ir.Repeat(8, tweaked, func(t ir.Trip, a []ir.U32) []ir.U32 {
		luffaSubCrumb(&a[0], &a[1], &a[2], &a[3])
		luffaSubCrumb(&a[5], &a[6], &a[7], &a[4])
		for i := range 4 {
			right := a[4+i].Xor(a[i])
			left := a[i].RotL(2).Xor(right)
			right = right.RotL(14).Xor(left)
			a[i], a[4+i] = left.RotL(10).Xor(right), right.RotL(1)
		}
		for half := range 2 {
			a[4*half] = a[4*half].Xor(ir.TripConst(t, func(step int) uint32 { return luffaConstant(j, 2*step+half) }))
		}
		return a
	})
}

// luffaSubCrumb is the S-box, in the six three-input gates that an exhaustive search found to be the fewest. The circuit
// can be trusted because sbox_test.go compares it with the specification's table on every input.
func luffaSubCrumb(a0, a1, a2, a3 *ir.U32) {
	p, q := a0.Or(*a3).Xor(*a2), a0.Or(*a1).Xor(*a3)
	y3 := q.Not().And(p).Xor(a1.Not())
	y0 := y3.Or(p).Xor(y3.And(*a0))
	*a0, *a1, *a2, *a3 = y0, a0.Xor(q, y0).Not(), a0.Xor(p, y3), y3
}

// luffaConstant is output n of lane j's generator: a shift register whose halves swap after each step.
func luffaConstant(j, n int) uint32 {
	const feedback = 0xc4d6496c55c61c8d
	register := [5]uint64{0x181cca53380cde06, 0x5b6f0876f16f8594, 0x7e106ce938979cb0, 0xbb62f36492e93c29, 0x9a025047cff2a940}[j]
	for range n + 1 {
		register = bits.RotateLeft64(register<<1^(register>>63)*feedback, 32)
	}
	return uint32(register)
}

var luffaIV = [5][8]uint32{
	{0x6d251e69, 0x44b051e0, 0x4eaa6fb4, 0xdbf78465, 0x6e292011, 0x90152df4, 0xee058139, 0xdef610bb},
	{0xc3b44b95, 0xd9d2f256, 0x70eee9a0, 0xde099fa3, 0x5d9b0557, 0x8fc944b3, 0xcf1ccf0e, 0x746cd581},
	{0xf7efc89d, 0x5dba5781, 0x04016ce5, 0xad659c05, 0x0306194f, 0x666d1836, 0x24aa230a, 0x8b264ae7},
	{0x858075d5, 0x36d79cce, 0xe571f7d7, 0x204b1f67, 0x35870c6a, 0x57e9e923, 0x14bcb808, 0x7cde72ce},
	{0x6c68e9be, 0x5ec41e22, 0xc825b7c7, 0xaffb4363, 0xf5df3999, 0x0fc688f1, 0xb07224cc, 0x03e86cea},
}
