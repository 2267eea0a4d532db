package hash

import "adit/internal/compiler/ir"

// RIPEMD160 is the hash of Dobbertin, Bosselaers and Preneel, "RIPEMD-160: A Strengthened Version of RIPEMD".
func RIPEMD160(b *ir.Builder, message []ir.Byte) []ir.Byte {
	roots := func(degree int) []uint32 {
		return tabulate(4, func(i int) uint32 { return uint32(root(primes(4)[i], degree, 30).Uint64()) })
	}
	left := ripemdLine{tabulate(16, func(i int) int { return i }), [5]int{0, 1, 2, 3, 4}, append([]uint32{0}, roots(2)...)}
	right := ripemdLine{tabulate(16, func(i int) int { return (9*i + 5) % 16 }), [5]int{4, 3, 2, 1, 0}, append(roots(3), 0)}
	h := ir.Consts[uint32](b, 0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0)
	for _, block := range blocks(pad(b, message, 0x80, 64, littleEndian(8*len(message), 8)), 64) {
		x := ir.Regroup[ir.U32](block...)
		h = addEach(rotated(h, 1), addEach(rotated(left.run(h, x), 2), rotated(right.run(h, x), 3)))
	}
	return ir.Regroup[ir.Byte](h...)
}

// A ripemdLine is one of the two parallel halves.
type ripemdLine struct {
	order     []int  // of the words in the first round; ρ makes the next from it
	functions [5]int // by round, as are the constants
	constants []uint32
}

func (l ripemdLine) run(h, x []ir.U32) []ir.U32 {
	rho := [16]int{7, 4, 13, 1, 10, 6, 15, 3, 12, 0, 9, 5, 2, 14, 11, 8}
	a, b, c, d, e, order := h[0], h[1], h[2], h[3], h[4], l.order
	for round, shifts := range ripemdShifts {
		for _, i := range order {
			t := a.Add(ripemdF(l.functions[round], b, c, d), x[i], a.Const(l.constants[round])).RotL(shifts[i]).Add(e)
			a, b, c, d, e = e, t, b, c.RotL(10), d
		}
		order = tabulate(16, func(i int) int { return rho[order[i]] })
	}
	return []ir.U32{a, b, c, d, e}
}

func ripemdF(which int, x, y, z ir.U32) ir.U32 {
	switch which {
	case 0:
		return x.Xor(y, z)
	case 1:
		return choose(x, y, z)
	case 2:
		return y.Not().Or(x).Xor(z)
	case 3:
		return choose(z, x, y)
	default:
		return z.Not().Or(y).Xor(x)
	}
}

// ripemdShifts is indexed by the round and by the message word.
var ripemdShifts = [5][16]int{
	{11, 14, 15, 12, 5, 8, 7, 9, 11, 13, 14, 15, 6, 7, 9, 8},
	{12, 13, 11, 15, 6, 9, 9, 7, 12, 15, 11, 13, 7, 8, 7, 7},
	{13, 15, 14, 11, 7, 7, 6, 8, 13, 14, 13, 12, 5, 5, 6, 9},
	{14, 11, 12, 14, 8, 6, 5, 5, 15, 12, 15, 14, 9, 9, 8, 6},
	{15, 12, 13, 13, 9, 5, 8, 6, 14, 11, 12, 11, 8, 6, 5, 5},
}
