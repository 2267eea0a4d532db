package hash

import (
	"slices"
	"sync"

	"adit/internal/compiler/ir"
)

// sha2 is one word size of the SHA-2 family: FIPS 180-4, sections 4.1, 4.2, 5 and 6.
type sha2[T ir.Unsigned] struct {
	iv, k          func() []T
	sum0, sum1     [3]int // Σ: three rotations
	sigma0, sigma1 [3]int // σ: two rotations and a shift
}

var (
	sha256 = sha2[uint32]{
		iv:   sync.OnceValue(func() []uint32 { return rootFractions[uint32](primes(8), 2) }),
		k:    sync.OnceValue(func() []uint32 { return rootFractions[uint32](primes(64), 3) }),
		sum0: [3]int{2, 13, 22}, sum1: [3]int{6, 11, 25}, sigma0: [3]int{7, 18, 3}, sigma1: [3]int{17, 19, 10},
	}
	sha512 = sha2[uint64]{
		iv:   sync.OnceValue(func() []uint64 { return rootFractions[uint64](primes(8), 2) }),
		k:    sync.OnceValue(func() []uint64 { return rootFractions[uint64](primes(80), 3) }),
		sum0: [3]int{28, 34, 39}, sum1: [3]int{14, 18, 41}, sigma0: [3]int{1, 8, 7}, sigma1: [3]int{19, 61, 6},
	}
)

// SHA256 is SHA-256.
func SHA256(b *ir.Builder, message []ir.Byte) []ir.Byte {
	return ir.ToBigEndian(sha256.hash(b, ir.Consts(b, sha256.iv()...), message)...)
}

// SHA512 is SHA-512.
func SHA512(b *ir.Builder, message []ir.Byte) []ir.Byte {
	return ir.ToBigEndian(sha512.hash(b, ir.Consts(b, sha512.iv()...), message)...)
}

// SHA512t256 is SHA-512/256, whose initial value is a hash of its name (section 5.3.6).
func SHA512t256(b *ir.Builder, message []ir.Byte) []ir.Byte {
	seed := tabulate(8, func(i int) ir.U64 { return ir.Const(b, sha512.iv()[i]^0xa5a5a5a5a5a5a5a5) })
	iv := sha512.hash(b, seed, ir.Consts(b, []byte("SHA-512/256")...))
	return ir.ToBigEndian(sha512.hash(b, iv, message)[:4]...)
}

func sha2Padding[T ir.Unsigned](length int) []byte {
	size := wordSize[T]()
	return padding(length, 0x80, 16*size, bigEndian(8*length, 2*size))
}

// sha2Blocks pads a message and cuts it into blocks of 16 words.
func sha2Blocks[T ir.Unsigned](b *ir.Builder, message []ir.Byte) [][]ir.Word[T] {
	padded := followedBy(b, message, sha2Padding[T](len(message)))
	return slices.Collect(slices.Chunk(ir.FromBigEndian[T](padded...), 16))
}

func (s *sha2[T]) hash(b *ir.Builder, h []ir.Word[T], message []ir.Byte) []ir.Word[T] {
	for _, block := range sha2Blocks[T](b, message) {
		h = s.compress(h, block)
	}
	return h
}

func (s *sha2[T]) compress(h, block []ir.Word[T]) []ir.Word[T] {
	k := s.k()
	// The schedule is a window of 16 words, and each trip slides it by 16.
	return addEach(h, ir.Repeat(len(k)/16, slices.Concat(h, block), func(t ir.Trip, state []ir.Word[T]) []ir.Word[T] {
		v, w := state[:8], state[8:]
		for i := range 16 {
			v = s.round(v, w[0].Add(ir.TripConst(t, func(trip int) T { return k[16*trip+i] })))
			w = s.slide(w)
		}
		return slices.Concat(v, w)
	}))
}

func (s *sha2[T]) round(v []ir.Word[T], wk ir.Word[T]) []ir.Word[T] {
	a, b, c, d, e, f, g, h := v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]
	t1 := h.Add(wk, sha2Sum(e, s.sum1), choose(e, f, g))
	return []ir.Word[T]{t1.Add(sha2Sum(a, s.sum0), majority(a, b, c)), a, b, c, d.Add(t1), e, f, g}
}

// slide drops the first of 16 words of the schedule and appends the next.
func (s *sha2[T]) slide(w []ir.Word[T]) []ir.Word[T] {
	return append(slices.Clone(w[1:]), w[0].Add(sha2Sigma(w[1], s.sigma0), w[9], sha2Sigma(w[14], s.sigma1)))
}

func sha2Sum[T ir.Unsigned](x ir.Word[T], by [3]int) ir.Word[T] {
	return x.RotR(by[0]).Xor(x.RotR(by[1]), x.RotR(by[2]))
}

func sha2Sigma[T ir.Unsigned](x ir.Word[T], by [3]int) ir.Word[T] {
	return x.RotR(by[0]).Xor(x.RotR(by[1]), x.Shr(by[2]))
}
