package hash

import (
	"slices"

	"adit/internal/compiler/ir"
)

// SIMD512 is SIMD-512 of Leurent, Bouillaguet and Fouque, "SIMD Is a Message Digest", version 1.1.
func SIMD512(b *ir.Builder, message []ir.Byte) []ir.Byte {
	const blockSize = 128
	h := zeros[uint32](b, 32)
	seed := zeroFill(b, ir.Consts(b, []byte("SIMD-512 v1.1")...), blockSize)
	for _, block := range blocks(slices.Concat(seed, zeroFill(b, message, blockSize)), blockSize) {
		h = simdCompress(b, h, block, false)
	}
	h = simdCompress(b, h, ir.Consts(b, littleEndian(8*len(message), blockSize)...), true)
	return ir.Regroup[ir.Byte](h[:16]...)
}

// simdCompress runs eight Feistel ladders. The state is the rows A, B, C and D, of eight words each.
func simdCompress(b *ir.Builder, h []ir.U32, block []ir.Byte, final bool) []ir.U32 {
	code := simdEncode(b, block, final)
	state := xorEach(h, ir.Regroup[ir.U32](block...))
	for step := range 32 {
		f, rotations := choose[uint32], simdRotations[step/8]
		if step%8 >= 4 {
			f = majority
		}
		state = simdStep(state, step, f, rotations, func(j int) ir.U32 { return code.word(8*simdOrder[step] + j) })
	}
	for row := range 4 {
		state = simdStep(state, 32+row, choose, simdRotations[3], func(j int) ir.U32 { return h[8*row+j] })
	}
	return state
}

func simdStep(state []ir.U32, step int, f func(x, y, z ir.U32) ir.U32, rotations [4]int, w func(j int) ir.U32) []ir.U32 {
	a, b, c, d := state[:8], state[8:16], state[16:24], state[24:]
	partner := [7]int{1, 6, 2, 3, 5, 7, 4}[step%7]
	turned := tabulate(8, func(j int) ir.U32 { return a[j].RotL(rotations[step%4]) })
	mixed := tabulate(8, func(j int) ir.U32 {
		return d[j].Add(w(j), f(a[j], b[j], c[j])).RotL(rotations[(step+1)%4]).Add(turned[j^partner])
	})
	return slices.Concat(mixed, turned, b, c)
}

var (
	simdRotations = [4][4]int{{3, 23, 17, 27}, {28, 19, 22, 7}, {29, 9, 15, 5}, {4, 13, 10, 25}}
	// simdOrder is the row of the expanded message that each step reads.
	simdOrder = [32]int{
		4, 6, 0, 2, 7, 5, 3, 1, 15, 11, 12, 8, 9, 13, 10, 14, 17, 18, 23, 20, 22, 21, 16, 19, 30, 24, 25, 31, 27, 29, 28, 26,
	}
)

// A simdCode holds the 256 values y of a block's transform. Word i has 233·y[i] in its low half and 233·y[i+128] in
// its high half, as the last two rounds read them; so only 128 words are live.
type simdCode [128]ir.U32

// simdEncode evaluates the block, as a polynomial modulo 257, at each power of 41.
func simdEncode(b *ir.Builder, block []ir.Byte, final bool) *simdCode {
	polynomial := slices.Repeat([]ir.Residue{ir.ConstResidue(b, 0)}, 256)
	for i, x := range block {
		polynomial[i] = ir.ToResidue(x)
	}
	polynomial[255] = ir.ConstResidue(b, 1)
	if final {
		polynomial[253] = polynomial[255]
	}
	var code simdCode
	code.evaluate(polynomial, 0)
	return &code
}

// evaluate takes the remainder of the polynomial by X^n - 41^(i·n), splits it into the remainders by that modulus's
// two factors, and goes on, depth first, until those are the values at single points.
func (code *simdCode) evaluate(remainder []ir.Residue, i int) {
	half, twiddle := len(remainder)/2, 1
	for range i * half {
		twiddle = twiddle * 41 % ir.Modulus
	}
	plus, minus := make([]ir.Residue, half), make([]ir.Residue, half)
	for j := range half {
		product := remainder[half+j].Times(twiddle)
		plus[j], minus[j] = remainder[j].Add(product), remainder[j].Sub(product)
	}
	if half == 1 {
		code[i] = simdProducts(plus[0].Lift(), minus[0].Lift(), 233)
		return
	}
	code.evaluate(plus, i)
	code.evaluate(minus, i+128/half)
}

// word is word i of the expanded message, before its rows are put in order.
func (code *simdCode) word(i int) ir.U32 {
	const to185 = 0x9f51 // 233 times this is 185, modulo 2^16
	even, odd := code[2*i%128], code[2*i%128+1]
	switch i / 64 {
	case 0:
		return simdProducts(even, odd, to185)
	case 1:
		return simdProducts(even.Shr(16), odd.Shr(16), to185)
	case 2:
		return even
	default:
		return odd
	}
}

// simdProducts joins the low halves of two products.
func simdProducts(low, high ir.U32, factor uint32) ir.U32 {
	return low.Mul(low.Const(factor)).And(low.Const(0xffff)).Add(high.Mul(high.Const(factor << 16)))
}
