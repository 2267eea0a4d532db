package hash

import (
	"encoding/binary"
	"slices"

	"adit/internal/compiler/ir"
)

// BLAKE2s is BLAKE2s of RFC 7693, with no key and 32 bytes of digest.
func BLAKE2s(b *ir.Builder, message []ir.Byte) []ir.Byte {
	return keyedBLAKE2s(b, nil, message)
}

func keyedBLAKE2s(b *ir.Builder, key, message []ir.Byte) []ir.Byte {
	return blake2[uint32]{iv: sha256.iv(), rounds: 10, rotations: [4]int{16, 12, 8, 7}, digestSize: 32}.hash(b, key, message)
}

var blake2bRotations = [4]int{32, 24, 16, 63}

// BLAKE2b is BLAKE2b of RFC 7693, with no key and 32 bytes of digest.
func BLAKE2b(b *ir.Builder, message []ir.Byte) []ir.Byte {
	return PersonalBLAKE2b(32, [16]byte{})(b, message)
}

// PersonalBLAKE2b is BLAKE2b with a digest of up to 64 bytes and the personalization of the BLAKE2 paper, section 2.8.
func PersonalBLAKE2b(digestSize int, personal [16]byte) Func {
	words := [2]uint64{binary.LittleEndian.Uint64(personal[:]), binary.LittleEndian.Uint64(personal[8:])}
	return func(b *ir.Builder, message []ir.Byte) []ir.Byte {
		return blake2[uint64]{sha512.iv(), 12, blake2bRotations, digestSize, words}.hash(b, nil, message)
	}
}

// blake2 is one word size and its parameters.
type blake2[T ir.Unsigned] struct {
	iv         []T
	rounds     int
	rotations  [4]int
	digestSize int
	personal   [2]T
}

func (p blake2[T]) hash(b *ir.Builder, key, message []ir.Byte) []ir.Byte {
	const fanout, depth = 1, 1
	blockSize := 16 * wordSize[T]()
	h := ir.Consts(b, p.iv...)
	flip(&h[0], T(p.digestSize|len(key)<<8|fanout<<16|depth<<24))
	flip(&h[6], p.personal[0])
	flip(&h[7], p.personal[1])
	message = slices.Concat(zeroFill(b, key, blockSize), message)
	all := zeroFilledBlocks(b, message, blockSize)
	for i, block := range all {
		m := ir.Regroup[ir.Word[T]](block...)
		v := slices.Concat(h, ir.Consts(b, p.iv...))
		flip(&v[12], T(bitCounter(len(message), i, blockSize)/8))
		if i == len(all)-1 {
			v[14] = v[14].Not()
		}
		for r := range p.rounds {
			blakeRound(v, p.rotations, func(i int) ir.Word[T] { return m[blakeSigma[r%10][i]] })
		}
		h = xorEach(h, v[:8], v[8:])
	}
	return ir.Regroup[ir.Byte](h...)[:p.digestSize]
}
