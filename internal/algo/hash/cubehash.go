package hash

import "adit/internal/compiler/ir"

// CubeHash512 is CubeHash16/32-512 of Bernstein, "CubeHash specification" (2009).
func CubeHash512(b *ir.Builder, message []ir.Byte) []ir.Byte { return cubeHash(b, message, 64) }

// CubeHash256 is CubeHash16/32-256.
func CubeHash256(b *ir.Builder, message []ir.Byte) []ir.Byte { return cubeHash(b, message, 32) }

func cubeHash(b *ir.Builder, message []ir.Byte, digestSize uint32) []ir.Byte {
	const rounds, blockSize = 16, 32
	x := cubeHashRounds(append(ir.Consts(b, digestSize, blockSize, rounds), zeros[uint32](b, 29)...), 10*rounds)
	for _, block := range blocks(pad(b, message, 0x80, blockSize, nil), blockSize) {
		copy(x, xorEach(ir.Regroup[ir.U32](block...), x))
		x = cubeHashRounds(x, rounds)
	}
	flip(&x[31], 1)
	return ir.Regroup[ir.Byte](cubeHashRounds(x, 10*rounds)[:digestSize/4]...)
}

// cubeHashRounds takes two rounds to a trip, after which the swaps have put every word back in its place.
func cubeHashRounds(x []ir.U32, rounds int) []ir.U32 {
	return ir.Repeat(rounds/2, x, func(_ ir.Trip, x []ir.U32) []ir.U32 {
		for range 2 {
			x = cubeHashHalfRound(cubeHashHalfRound(x, 7, 8, 2), 11, 4, 1)
		}
		return x
	})
}

// cubeHashHalfRound adds, rotates, swaps in the lower 16 words, xors, and swaps in the upper 16. A swap flips one
// bit of a word's number.
func cubeHashHalfRound(x []ir.U32, rotation, lowSwap, highSwap int) []ir.U32 {
	next := make([]ir.U32, 32)
	for i := range 16 {
		j := i ^ lowSwap
		if j < i {
			continue
		}
		// Words i and j meet only each other, so finishing them together keeps few values live.
		sumI, sumJ := x[16+i].Add(x[i]), x[16+j].Add(x[j])
		next[i], next[j] = x[j].RotL(rotation).Xor(sumI), x[i].RotL(rotation).Xor(sumJ)
		next[16+(i^highSwap)], next[16+(j^highSwap)] = sumI, sumJ
	}
	return next
}
