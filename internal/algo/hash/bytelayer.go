package hash

import (
	"encoding/binary"

	"adit/internal/compiler/ir"
)

// A byteLayer is the round of the AES-like hashes that keep eight bytes to a word: substitute each byte, move it,
// and mix each word.
type byteLayer struct {
	sbox *ir.SBox
	mix  *ir.Matrix
	from func(word, index int) (fromWord, fromIndex int) // where each byte of a word comes from; words wrap round
}

func (l *byteLayer) apply(state []ir.U64) []ir.U64 {
	bytes := ir.Regroup[ir.Byte](state...)
	return tabulate(len(state), func(word int) ir.U64 {
		return ir.Linear[uint64](l.mix, tabulate(8, func(index int) ir.Byte {
			fromWord, fromIndex := l.from(word, index)
			return l.sbox.Of(bytes[8*mod(fromWord, len(state))+fromIndex])
		})...)
	})
}

// bitMatrix reads eight bytes as a number, and sums the images of the bits that are set. Bit 0 is the highest.
func bitMatrix(order binary.ByteOrder, image func(bit int) uint64) *ir.Matrix {
	return ir.NewMatrix(8, 8, func(in []byte) []byte {
		var sum uint64
		for bit := range 64 {
			sum ^= (order.Uint64(in) >> (63 - bit) & 1) * image(bit)
		}
		return littleEndian(sum, 8)
	})
}
