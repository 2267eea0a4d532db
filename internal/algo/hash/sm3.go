package hash

import "adit/internal/compiler/ir"

// SM3 is the hash of GB/T 32905-2016, which pads as SHA-256 does.
func SM3(b *ir.Builder, message []ir.Byte) []ir.Byte {
	h := ir.Consts[uint32](b, 0x7380166f, 0x4914b2b9, 0x172442d7, 0xda8a0600, 0xa96f30bc, 0x163138aa, 0xe38dee4d, 0xb0fb0e4e)
	for _, w := range sha2Blocks[uint32](b, message) {
		v := h
		for j := range 64 {
			// Round j reads words j and j+4, so the schedule keeps just ahead of the rounds.
			if n := j + 4; n >= 16 {
				w = append(w, sm3P(w[n-16].Xor(w[n-9], w[n-3].RotL(15)), 15).Xor(w[n-13].RotL(7), w[n-6]))
			}
			v = sm3Round(v, j, w[j], w[j].Xor(w[j+4]))
		}
		h = xorEach(h, v)
	}
	return ir.ToBigEndian(h...)
}

func sm3Round(v []ir.U32, j int, w, wPrime ir.U32) []ir.U32 {
	a, b, c, d, e, f, g, h := v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]
	var t, ff, gg ir.U32
	if j < 16 {
		t, ff, gg = a.Const(0x79cc4519), a.Xor(b, c), e.Xor(f, g)
	} else {
		t, ff, gg = a.Const(0x7a879d8a), majority(a, b, c), choose(e, f, g)
	}
	turned := a.RotL(12)
	ss1 := turned.Add(e, t.RotL(j)).RotL(7)
	tt1, tt2 := ff.Add(d, ss1.Xor(turned), wPrime), gg.Add(h, ss1, w)
	return []ir.U32{tt1, a, b.RotL(9), c, sm3P(tt2, 9), e, f.RotL(19), g}
}

// sm3P is P0 for n = 9, and P1 for n = 15.
func sm3P(x ir.U32, n int) ir.U32 { return x.Xor(x.RotL(n), x.RotL(n+8)) }
