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
		return blake2b(digestSize, words).hash(b, nil, message)
	}
}

func blake2b(digestSize int, personal [2]uint64) blake2[uint64] {
	return blake2[uint64]{sha512.iv(), 12, blake2bRotations, digestSize, personal}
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
	blockSize := 16 * wordSize[T]()
	h := p.start(b, len(key))
	message = slices.Concat(zeroFill(b, key, blockSize), message)
	all := zeroFilledBlocks(b, message, blockSize)
	for i, block := range all {
		h = p.compress(h, block, ir.Const(b, T(bitCounter(len(message), i, blockSize)/8)), i == len(all)-1)
	}
	return ir.Regroup[ir.Byte](h...)[:p.digestSize]
}

func (p blake2[T]) start(b *ir.Builder, keySize int) []ir.Word[T] {
	const fanout, depth = 1, 1
	h := ir.Consts(b, p.iv...)
	flip(&h[0], T(p.digestSize|keySize<<8|fanout<<16|depth<<24))
	flip(&h[6], p.personal[0])
	flip(&h[7], p.personal[1])
	return h
}

// compress is F. The counter is of the bytes so far, this block's included.
func (p blake2[T]) compress(h []ir.Word[T], block []ir.Byte, counter ir.Word[T], last bool) []ir.Word[T] {
	return blake2Compress(p, h, ir.Regroup[ir.Word[T]](block...), counter, counter.Const, last)
}

// blake2Compress is F on words, or on the words of several hashes side by side.
func blake2Compress[T ir.Unsigned, W blakeWord[W]](p blake2[T], h, m []W, counter W, constant func(T) W, last bool) []W {
	v := slices.Concat(h, tabulate(8, func(i int) W { return constant(p.iv[i]) }))
	v[12] = v[12].Xor(counter)
	if last {
		v[14] = v[14].Xor(constant(^T(0)))
	}
	for r := range p.rounds {
		blakeRound(v, p.rotations, func(i int) W { return m[blakeSigma[r%10][i]] })
	}
	return xorEach(h, v[:8], v[8:])
}

// A blakeRow is four words.
type blakeRow[R any] interface {
	blakeWord[R]
	Turn(int) R
}

// blake2bRowRound is BLAKE2b's round of four rows, without a message. The second row stays in place, since it is the
// last to be finished and the first to be needed.
func blake2bRowRound[R blakeRow[R]](v []R) {
	for _, turn := range []int{1, -1} {
		blakeG(&v[0], &v[1], &v[2], &v[3], blake2bRotations, nil)
		v[0], v[2], v[3] = v[0].Turn(-turn), v[2].Turn(turn), v[3].Turn(2)
	}
}

// BLAKE2bLong is BLAKE2b of a message that is shorter than a block and then of a constant tail of many blocks. Those
// in the middle are a loop.
func BLAKE2bLong(b *ir.Builder, message []ir.Byte, tail []byte) []ir.Byte {
	const blockSize = 128
	p, size := blake2b(32, [2]uint64{}), len(message)+len(tail)
	inFirst := blockSize - len(message)
	h := p.compress(p.start(b, 0), followedBy(b, message, tail[:inFirst]), ir.Const[uint64](b, blockSize), false)
	tail = tail[inFirst:]
	middle := (len(tail) - 1) / blockSize
	h = ir.Repeat(middle, h, func(t ir.Trip, h []ir.U64) []ir.U64 {
		words := tabulate(blockSize/4, func(w int) ir.U32 {
			return ir.TripConst(t, func(i int) uint32 { return binary.LittleEndian.Uint32(tail[i*blockSize+4*w:]) })
		})
		return p.compress(h, ir.Regroup[ir.Byte](words...), ir.TripConst(t, func(i int) uint64 { return uint64(i+2) * blockSize }), false)
	})
	h = p.compress(h, zeroFill(b, ir.Consts(b, tail[middle*blockSize:]...), blockSize), ir.Const(b, uint64(size)), true)
	return ir.Regroup[ir.Byte](h...)[:p.digestSize]
}
