package hash

import (
	"slices"

	"adit/internal/compiler/ir"
)

// ECHO512 is ECHO-512 of Benadjila and others, "SHA-3 Proposal: ECHO", with no salt.
func ECHO512(b *ir.Builder, message []ir.Byte) []ir.Byte {
	const blockSize, digestBits = 128, 512
	v := slices.Repeat([]ir.Block{constBlock(b, digestBits)}, 8)
	trailer := slices.Concat(littleEndian(digestBits, 2), littleEndian(8*len(message), 16))
	for i, block := range blocks(pad(b, message, 0x80, blockSize, trailer), blockSize) {
		m, counter := ir.Regroup[ir.Block](block...), bitCounter(len(message), i, blockSize)
		w := ir.Repeat(10, slices.Concat(v, m), func(t ir.Trip, w []ir.Block) (next []ir.Block) {
			salt := constBlock(b, 0)
			for column := range 4 {
				next = append(next, echoMixColumn(tabulate(4, func(row int) ir.Block {
					from := ir.AESShiftRows(row, column)
					key := ir.PerTrip(t, func(round int) ir.Block { return constBlock(b, counter+uint64(16*round+from)) })
					return w[from].AESRound(key).AESRound(salt)
				}))...)
			}
			return next
		})
		v = xorEach(w[:8], w[8:], v, m)
	}
	return ir.Regroup[ir.Byte](v[:4]...)
}

// echoMixColumn is AES's MixColumns across four blocks.
func echoMixColumn(w []ir.Block) []ir.Block {
	two := ir.AESField.Times(2)
	ab, bc, cd := w[0].Xor(w[1]), w[1].Xor(w[2]), w[2].Xor(w[3])
	ab2, bc2, cd2 := ab.MapBytes(two), bc.MapBytes(two), cd.MapBytes(two)
	return []ir.Block{ab2.Xor(bc, w[3]), bc2.Xor(w[0], cd), cd2.Xor(ab, w[3]), ab2.Xor(bc2, cd2, ab, w[2])}
}

// constBlock is a little-endian number as a block.
func constBlock(b *ir.Builder, n uint64) ir.Block {
	return ir.Regroup[ir.Block](ir.Consts(b, n, 0)...)[0]
}
