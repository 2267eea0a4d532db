package hash

import (
	"slices"

	"adit/internal/ir"
)

// BLAKE2s is BLAKE2s of RFC 7693, with no key and 32 bytes of digest.
func BLAKE2s(b *ir.Builder, message []ir.Byte) []ir.Byte {
	return keyedBLAKE2s(b, nil, message)
}

func keyedBLAKE2s(b *ir.Builder, key, message []ir.Byte) []ir.Byte {
	return blake2(b, key, message, sha256.iv(), 10, [4]int{16, 12, 8, 7})
}

var blake2bRotations = [4]int{32, 24, 16, 63}

// BLAKE2b is BLAKE2b of RFC 7693, with no key and 32 bytes of digest.
func BLAKE2b(b *ir.Builder, message []ir.Byte) []ir.Byte {
	return blake2(b, nil, message, sha512.iv(), 12, blake2bRotations)
}

func blake2[T ir.Unsigned](b *ir.Builder, key, message []ir.Byte, iv []T, rounds int, rotations [4]int) []ir.Byte {
	const digestSize, fanout, depth = 32, 1, 1
	blockSize := 16 * wordSize[T]()
	h := ir.Consts(b, iv...)
	parameters := uint32(digestSize | len(key)<<8 | fanout<<16 | depth<<24)
	flip(&h[0], T(parameters))
	message = slices.Concat(zeroFill(b, key, blockSize), message)
	all := zeroFilledBlocks(b, message, blockSize)
	for i, block := range all {
		m := ir.Regroup[ir.Word[T]](block...)
		v := slices.Concat(h, ir.Consts(b, iv...))
		flip(&v[12], T(bitCounter(len(message), i, blockSize)/8))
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
