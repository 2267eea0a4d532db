package hash

import (
	"slices"

	"adit/internal/compiler/ir"
)

// BLAKE3 gives the first 64 bytes of output for a message of one chunk, 1,024 bytes at most, as in section 2 of the
// BLAKE3 paper.
func BLAKE3(b *ir.Builder, message []ir.Byte) []ir.Byte {
	const blockSize, rounds = 64, 7
	const chunkStart, chunkEnd, root = 1, 2, 8
	permutation := [16]int{2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8}
	iv := ir.Consts(b, sha256.iv()...)
	all, output := zeroFilledBlocks(b, message, blockSize), iv
	for i, block := range all {
		var flags uint32
		if i == 0 {
			flags |= chunkStart
		}
		if i == len(all)-1 {
			flags |= chunkEnd | root
		}
		h, m := output[:8], ir.Regroup[ir.U32](block...)
		v := slices.Concat(h, iv[:4], ir.Consts(b, 0, 0, uint32(min(len(message)-i*blockSize, blockSize)), flags))
		for range rounds {
			blakeRound(v, [4]int{16, 12, 8, 7}, func(i int) ir.U32 { return m[i] })
			m = tabulate(len(m), func(i int) ir.U32 { return m[permutation[i]] })
		}
		output = xorEach(v, slices.Concat(v[8:], h))
	}
	return ir.Regroup[ir.Byte](output...)
}
