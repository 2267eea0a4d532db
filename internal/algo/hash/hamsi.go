package hash

import (
	"slices"

	"adit/internal/compiler/ir"
)

// Hamsi512 is Hamsi-512 of Küçük, "The Hash Function Hamsi" (2009).
func Hamsi512(b *ir.Builder, message []ir.Byte) []ir.Byte {
	const iv = "steelpark Arenberg 10, bus 2446, B-3001 Leuven-Heverlee, Belgium"
	h := ir.FromBigEndian[uint32](ir.Consts(b, []byte(iv)...)...)
	for _, block := range blocks(pad(b, message, 0x80, 8, nil), 8) {
		h = hamsiCompress(h, block, 6, &hamsiAlpha)
	}
	return ir.ToBigEndian(hamsiCompress(h, ir.Consts(b, bigEndian(8*len(message), 8)...), 12, &hamsiFinalAlpha)...)
}

// hamsiCompress works on four rows of eight words, in which pairs from the message and from h are a chequerboard.
func hamsiCompress(h []ir.U32, block []ir.Byte, rounds int, alpha *[32]uint32) []ir.U32 {
	sources := [2][]ir.U32{hamsiExpand(block), h}
	s := tabulate(32, func(i int) ir.U32 { return sources[(i/2+i/8)%2][i/4*2+i%2] })
	s = ir.Repeat(rounds, s, func(t ir.Trip, s []ir.U32) []ir.U32 {
		k := tabulate(32, func(i int) ir.U32 { return s[0].Const(alpha[i]) })
		k[1] = k[1].Xor(ir.TripConst(t, func(round int) uint32 { return uint32(round) }))
		for column := range 8 {
			hamsiSBoxes(&s[column], &s[8+column], &s[16+column], &s[24+column], tabulate(4, func(row int) ir.U32 { return k[8*row+column] }))
		}
		for i := range 8 {
			hamsiDiffuse(&s[i], &s[8+(i+1)%8], &s[16+(i+2)%8], &s[24+(i+3)%8])
		}
		for _, i := range [4][4]int{{0, 2, 5, 7}, {9, 11, 12, 14}, {16, 19, 21, 22}, {25, 26, 28, 31}} {
			hamsiDiffuse(&s[i[0]], &s[i[1]], &s[i[2]], &s[i[3]])
		}
		return s
	})
	return xorEach(slices.Concat(s[:8], s[16:24]), h)
}

// hamsiSBoxes adds constants to four words and applies Serpent's S2. A search found these nine three-input gates for the
// two together; apart they take eleven. The circuit can be trusted because sbox_test.go compares it with the
// specification's table on every input and constant.
func hamsiSBoxes(a, b, c, d *ir.U32, k []ir.U32) {
	e := a.Xor(*c, k[0].Xor(k[2]).Not())
	p := e.And(a.Xor(k[0])).Xor(*d, k[3].Not())
	q := p.Xor(*b, k[1])
	y0 := c.Xor(q, k[2].Not())
	r, y3 := y0.And(p).Xor(q), q.Not().And(p).Xor(e)
	y1 := y3.And(r).Xor(p)
	*a, *b, *c, *d = y0, y1, y1.Not().And(y3).Xor(r), y3
}

// hamsiDiffuse is L, Serpent's linear transformation.
func hamsiDiffuse(a, b, c, d *ir.U32) {
	*a, *c = a.RotL(13), c.RotL(3)
	*b, *d = b.Xor(*a, *c).RotL(1), d.Xor(*c, a.Shl(3)).RotL(7)
	*a, *c = a.Xor(*b, *d).RotL(5), c.Xor(*d, b.Shl(7)).RotL(22)
}

var hamsiAlpha = [32]uint32{
	0xff00f0f0, 0xccccaaaa, 0xf0f0cccc, 0xff00aaaa, 0xccccaaaa, 0xf0f0ff00, 0xaaaacccc, 0xf0f0ff00,
	0xf0f0cccc, 0xaaaaff00, 0xccccff00, 0xaaaaf0f0, 0xaaaaf0f0, 0xff00cccc, 0xccccf0f0, 0xff00aaaa,
	0xccccaaaa, 0xff00f0f0, 0xff00aaaa, 0xf0f0cccc, 0xf0f0ff00, 0xccccaaaa, 0xf0f0ff00, 0xaaaacccc,
	0xaaaaff00, 0xf0f0cccc, 0xaaaaf0f0, 0xccccff00, 0xff00cccc, 0xaaaaf0f0, 0xff00aaaa, 0xccccf0f0,
}

var hamsiFinalAlpha = [32]uint32{
	0xcaf9639c, 0x0ff0f9c0, 0x639c0ff0, 0xcaf9f9c0, 0x0ff0f9c0, 0x639ccaf9, 0xf9c00ff0, 0x639ccaf9,
	0x639c0ff0, 0xf9c0caf9, 0x0ff0caf9, 0xf9c0639c, 0xf9c0639c, 0xcaf90ff0, 0x0ff0639c, 0xcaf9f9c0,
	0x0ff0f9c0, 0xcaf9639c, 0xcaf9f9c0, 0x639c0ff0, 0x639ccaf9, 0x0ff0f9c0, 0x639ccaf9, 0xf9c00ff0,
	0xf9c0caf9, 0x639c0ff0, 0xf9c0639c, 0x0ff0caf9, 0xcaf90ff0, 0xf9c0639c, 0xcaf9f9c0, 0x0ff0639c,
}
