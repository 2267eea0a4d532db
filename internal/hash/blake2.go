package hash

import (
	"slices"

	"adit/internal/ir"
)

// BLAKE2s is BLAKE2s of RFC 7693, with no key and 32 bytes of digest.
func BLAKE2s(b *ir.Builder, message []ir.Byte) []ir.Byte {
	return blake2(b, message, sha256.iv(), 10, [4]int{16, 12, 8, 7})
}

// BLAKE2b is BLAKE2b of RFC 7693, with no key and 32 bytes of digest.
func BLAKE2b(b *ir.Builder, message []ir.Byte) []ir.Byte {
	return blake2(b, message, sha512.iv(), 12, [4]int{32, 24, 16, 63})
}

func blake2[T ir.Unsigned](b *ir.Builder, message []ir.Byte, iv []T, rounds int, rotations [4]int) []ir.Byte {
	const digestSize, fanout, depth = 32, 1, 1
	blockSize := 16 * wordSize[T]()
	h := ir.Consts(b, iv...)
	h[0] = h[0].Xor(ir.Regroup[ir.Word[T]](zeroFill(b, ir.Consts[uint8](b, digestSize, 0, fanout, depth), wordSize[T]())...)[0])
	all := zeroFilledBlocks(b, message, blockSize)
	for i, block := range all {
		m := ir.Regroup[ir.Word[T]](block...)
		v := slices.Concat(h, ir.Consts(b, iv...))
		v[12] = v[12].Xor(ir.Const(b, T(bitCounter(message, i, blockSize)/8)))
		if i == len(all)-1 {
			v[14] = v[14].Not()
		}
		for r := range rounds {
			blakeRound(v, rotations, func(i int) ir.Word[T] { return m[blakeSigma[r%10][i]] })
		}
		h = xorEach(h, v[:8], v[8:])
	}
	return ir.Regroup[ir.Byte](h...)[:digestSize]
}

// blakeRound applies G to the columns and then the diagonals of v. The i-th half of a G takes in input(i).
func blakeRound[T ir.Unsigned](v []ir.Word[T], rotations [4]int, input func(i int) ir.Word[T]) {
	for g := range 8 {
		slant := g / 4
		a, b, c, d := &v[g%4], &v[4+(g+slant)%4], &v[8+(g+2*slant)%4], &v[12+(g+3*slant)%4]
		for half := range 2 {
			*a = a.Add(*b, input(2*g+half))
			*d = d.Xor(*a).RotR(rotations[2*half])
			*c = c.Add(*d)
			*b = b.Xor(*c).RotR(rotations[2*half+1])
		}
	}
}

var blakeSigma = [10][16]int{
	{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
	{14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
	{11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4},
	{7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
	{9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13},
	{2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
	{12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11},
	{13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
	{6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5},
	{10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0},
}
