package hash

import (
	"slices"
	"sync"

	"adit/internal/compiler/ir"
)

// BLAKE512 is BLAKE-512 of Aumasson, Henzen, Meier and Phan, "SHA-3 proposal BLAKE", version 1.3, with no salt.
func BLAKE512(b *ir.Builder, message []ir.Byte) []ir.Byte { return blake512().hash(b, message) }

func blake512() blake[uint64] {
	return blake[uint64]{sha512.iv(), blake512Constants(), 16, [4]int{32, 25, 16, 11}}
}

// BLAKE256 is BLAKE-256 with the given number of rounds. The final proposal has 14.
func BLAKE256(rounds int) Func {
	return func(b *ir.Builder, message []ir.Byte) []ir.Byte {
		return blake[uint32]{sha256.iv(), blake256Constants(), rounds, [4]int{16, 12, 8, 7}}.hash(b, message)
	}
}

var (
	blake256Constants = sync.OnceValue(func() []uint32 { return piWords[uint32](16) })
	blake512Constants = sync.OnceValue(func() []uint64 { return piWords[uint64](16) })
)

// blake is one word size and number of rounds.
type blake[T ir.Unsigned] struct {
	iv, constants []T
	rounds        int
	rotations     [4]int
}

func (p blake[T]) hash(b *ir.Builder, message []ir.Byte) []ir.Byte {
	h, blockSize := ir.Consts(b, p.iv...), 16*wordSize[T]()
	for i, block := range blocks(followedBy(b, message, p.padding(len(message))), blockSize) {
		h = p.compress(b, h, block, ir.Const(b, T(bitCounter(len(message), i, blockSize))))
	}
	return ir.ToBigEndian(h...)
}

func (blake[T]) padding(length int) []byte {
	tail := sha2Padding[T](length)
	tail[len(tail)-2*wordSize[T]()-1] |= 0x01
	return tail
}

func (p blake[T]) compress(b *ir.Builder, h []ir.Word[T], block []ir.Byte, counter ir.Word[T]) []ir.Word[T] {
	m, c := ir.FromBigEndian[T](block...), ir.Consts(b, p.constants...)
	v := slices.Concat(h, c[:8])
	v[12], v[13] = v[12].Xor(counter), v[13].Xor(counter)
	for r := range p.rounds {
		sigma := &blakeSigma[r%10]
		blakeRound(v, p.rotations, func(i int) ir.Word[T] { return m[sigma[i]].Xor(c[sigma[i^1]]) })
	}
	return xorEach(h, v[:8], v[8:])
}

// blakeRound applies G to the columns and then the diagonals of v. The i-th half of a G takes in input(i), if there
// is an input.
func blakeRound[W blakeWord[W]](v []W, rotations [4]int, input func(i int) W) {
	for g := range 8 {
		var message []W
		if input != nil {
			message = []W{input(2 * g), input(2*g + 1)}
		}
		slant := g / 4
		blakeG(&v[g%4], &v[4+(g+slant)%4], &v[8+(g+2*slant)%4], &v[12+(g+3*slant)%4], rotations, message)
	}
}

// A blakeWord is a word, or a row of them.
type blakeWord[W any] interface {
	Add(...W) W
	Xor(...W) W
	RotR(int) W
}

// blakeG takes in two words of message, or none.
func blakeG[W blakeWord[W]](a, b, c, d *W, rotations [4]int, message []W) {
	for half := range 2 {
		*a = (*a).Add(*b)
		if message != nil {
			*a = (*a).Add(message[half])
		}
		*d = (*d).Xor(*a).RotR(rotations[2*half])
		*c = (*c).Add(*d)
		*b = (*b).Xor(*c).RotR(rotations[2*half+1])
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
