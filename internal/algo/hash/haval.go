package hash

import (
	"slices"
	"sync"

	"adit/internal/compiler/ir"
)

// HAVAL256 is the hash of Zheng, Pieprzyk and Seberry, "HAVAL - A One-Way Hashing Algorithm with Variable Length of
// Output", with 5 passes and 256 bits of digest.
func HAVAL256(b *ir.Builder, message []ir.Byte) []ir.Byte {
	const version, passes, digestBits = 1, 5, 256
	trailer := slices.Concat(littleEndian(version|passes<<3|digestBits<<6, 2), littleEndian(8*len(message), 8))
	pi := ir.Consts(b, havalPi()...)
	h, k := pi[:8], slices.Concat(zeros[uint32](b, 32), pi[8:])
	for _, block := range blocks(pad(b, message, 0x01, 128, trailer), 128) {
		w, t := ir.Regroup[ir.U32](block...), h
		for pass, order := range havalOrders {
			for i, word := range order {
				x := reversed(tabulate(7, func(j int) ir.U32 { return t[havalPhi[pass][j]] }))
				next := havalF(pass, x).RotR(7).Add(t[7].RotR(11), w[word], k[32*pass+i])
				t = append([]ir.U32{next}, t[:7]...)
			}
		}
		h = addEach(h, t)
	}
	return ir.Regroup[ir.Byte](h...)
}

// havalF is the paper's five polynomials, factored.
func havalF(pass int, x []ir.U32) ir.U32 {
	switch pass {
	case 0:
		return choose(x[1], x[4], x[0]).Xor(x[2].And(x[5]), x[3].And(x[6]))
	case 1:
		return choose(x[2], x[3].Not().And(x[1]).Xor(x[4].And(x[5]), x[6]), x[0]).Xor(x[1].Xor(x[5]).And(x[4]), x[3].And(x[5]))
	case 2:
		return choose(x[3], x[1].And(x[2]).Xor(x[6]), x[0]).Xor(x[1].And(x[4]), x[2].And(x[5]))
	case 3:
		byX3 := x[1].And(x[2]).Xor(x[4].Or(x[6]), x[5])
		return choose(x[4], x[2].Not().And(x[5]).Xor(x[1], x[6]), x[0]).Xor(byX3.And(x[3]), x[2].And(x[6]))
	default:
		return x[1].And(x[2], x[3]).Xor(x[5]).Not().And(x[0]).Xor(x[1].And(x[4]), x[2].And(x[5]), x[3].And(x[6]))
	}
}

var havalPi = sync.OnceValue(func() []uint32 { return piWords[uint32](8 + 4*32) })

// havalPhi lists the words that each pass gives its function as x6 down to x0.
var havalPhi = [5][7]int{
	{3, 4, 1, 0, 5, 2, 6}, {6, 2, 1, 0, 3, 4, 5}, {2, 6, 0, 4, 3, 1, 5}, {1, 5, 3, 2, 0, 4, 6}, {2, 5, 0, 6, 4, 3, 1},
}

var havalOrders = [5][32]int{
	{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31},
	{5, 14, 26, 18, 11, 28, 7, 16, 0, 23, 20, 22, 1, 10, 4, 8, 30, 3, 21, 9, 17, 24, 29, 6, 19, 12, 15, 13, 2, 25, 31, 27},
	{19, 9, 4, 20, 28, 17, 8, 22, 29, 14, 25, 12, 24, 30, 16, 26, 31, 15, 7, 3, 1, 0, 18, 27, 13, 6, 21, 10, 23, 11, 5, 2},
	{24, 4, 0, 14, 2, 7, 28, 23, 26, 6, 30, 20, 18, 25, 19, 3, 22, 11, 31, 21, 8, 27, 12, 9, 1, 29, 5, 15, 17, 10, 16, 13},
	{27, 3, 21, 26, 17, 11, 20, 29, 19, 0, 12, 7, 13, 8, 31, 10, 5, 9, 14, 30, 18, 6, 28, 24, 2, 23, 16, 22, 4, 1, 25, 15},
}
