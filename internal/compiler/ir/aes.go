package ir

import "math/bits"

// AESField is the field of FIPS 197.
const AESField Field = 0x11b

// The parts of an AES round (FIPS 197, sections 5.1.1 and 5.1.3).
var (
	AESSBox      = newAESSBox()
	AESMixColumn = AESField.Circulant(2, 3, 1, 1)
)

// AESShiftRows is the place in a block from which ShiftRows fills the given row and column.
func AESShiftRows(row, column int) int { return 4*((column+row)%4) + row }

func newAESSBox() *SBox {
	const generator, generatorInverse = 0x03, 0xf6
	box := SBox{0: 0x63}
	x, inverse := byte(1), byte(1)
	for range 255 {
		box[x] = 0x63
		for k := range 5 {
			box[x] ^= bits.RotateLeft8(inverse, k)
		}
		x, inverse = AESField.Mul(x, generator), AESField.Mul(inverse, generatorInverse)
	}
	return &box
}
