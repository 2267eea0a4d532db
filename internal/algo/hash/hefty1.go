package hash

import (
	"slices"

	"adit/internal/compiler/ir"
)

// HEFTY1 is Heavycoin's SHA-256, in which a sponge of four words alters every round. It has no specification
// but that coin's program. Its branches and its rotations by data are done here with masks.
func HEFTY1(b *ir.Builder, message []ir.Byte) []ir.Byte {
	state := heftyStart(b)
	for _, block := range sha2Blocks[uint32](b, message) {
		state = heftyCompress(state, block)
	}
	return ir.ToBigEndian(state[4:]...)
}

// heftyStart is the sponge, and then the chaining value.
func heftyStart(b *ir.Builder) []ir.U32 {
	return slices.Concat(zeros[uint32](b, 4), ir.Consts(b, sha256.iv()...))
}

func heftyCompress(before, block []ir.U32) []ir.U32 {
	k, sponge, h := sha256.k(), before[:4], before[4:]
	state := ir.Repeat(16, slices.Concat(sponge, block), func(t ir.Trip, state []ir.U32) []ir.U32 {
		s, w := heftySponge(state[:4]), state[4:]
		s.feed(w[0].Xor(ir.TripConst(t, func(i int) uint32 { return k[i] })))
		return slices.Concat([]ir.U32(s), rotated(w, 1))
	})
	state = heftyRounds(slices.Concat(state[:4], h, block), k[:16], ir.U32.Xor)
	state = heftyRounds(state, k[16:], ir.U32.Add)
	return slices.Concat(state[:4], addEach(h, state[4:12]))
}

// heftyRounds runs on the sponge, the eight working words and the window of the schedule.
func heftyRounds(state []ir.U32, k []uint32, combine func(ir.U32, ...ir.U32) ir.U32) []ir.U32 {
	return ir.Repeat(len(k), state, func(t ir.Trip, state []ir.U32) []ir.U32 {
		s, v, w := heftySponge(state[:4]), state[4:12], state[12:]
		a, b, c, d, e, f, g, h := v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]
		s.feed(combine(d, h))
		g1, f1, e1 := s.tweak(g), s.tweak(f), s.tweak(e)
		t1 := h.Add(w[0], ir.TripConst(t, func(i int) uint32 { return k[i] }), choose(e, f1, g1), sha2Sum(e1, sha256.sum1))
		c1, b1, a1, a2 := s.tweak(c), s.tweak(b), s.tweak(a), s.tweak(a)
		v = []ir.U32{t1.Add(majority(a1, b1, c1), sha2Sum(a2, sha256.sum0)), a, b, c, d.Add(s.tweak(t1)), e, f, g}
		return slices.Concat([]ir.U32(s), v, sha256.slide(w))
	})
}

type heftySponge []ir.U32

func (s heftySponge) feed(x ir.U32) {
	s[0] = s[0].Xor(x)
	s.stir()
}

// tweak keeps, clears, sets or flips one bit of x, as the sponge says.
func (s heftySponge) tweak(x ir.U32) ir.U32 {
	u := s[0]
	s.stir()
	bit := rotateRightBy(x.Const(1<<31), u.Not().Shr(8), 5)
	low, high := bitMask(u, 0), bitMask(u, 1)
	return low.Xor(high).And(bit).Not().And(x).Xor(high.And(bit))
}

func (s heftySponge) stir() {
	nibbles := s[0].Xor(s[0].Shr(4))
	n := tabulate(4, func(k int) ir.U32 { return nibbles.Shr(24 - 8*k) })
	// The xor of key's 2-bit groups picks both the rotation of s0 and the way that it is mixed in.
	mix := func(into, key ir.U32, rotation int) ir.U32 {
		for width := 16; width >= 2; width /= 2 {
			key = key.Xor(key.Shr(width))
		}
		low, high := bitMask(key, 0), bitMask(key, 1)
		pick := func(x ...ir.U32) ir.U32 { return choose(high, choose(low, x[3], x[2]), choose(low, x[1], x[0])) }
		v := rotateRightBy(s[0].RotR(rotation), pick(n...), 4)
		return pick(into.Xor(v), into.Add(v.Not()), into.And(v.Not()), into.Xor(v))
	}
	s[1] = s[1].Xor(rotateRightBy(s[0], n[0], 4))
	s[2] = mix(s[2], s[1], 1)
	s[3] = mix(s[3], s[1].Xor(s[2]), 2)
	s[0] = s[0].Xor(s[1].Xor(s[2]).Add(s[3]))
}

// rotateRightBy rotates x by the number in the lowest bits of n.
func rotateRightBy(x, n ir.U32, bits int) ir.U32 {
	for bit := range bits {
		x = choose(bitMask(n, bit), x.RotR(1<<bit), x)
	}
	return x
}

// bitMask is all ones if a bit of x is set, and else zero.
func bitMask(x ir.U32, bit int) ir.U32 { return x.Shr(bit).And(x.Const(1)).Mul(x.Const(^uint32(0))) }
