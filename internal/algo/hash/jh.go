package hash

import (
	"encoding/binary"
	"slices"
	"sync"

	"adit/internal/compiler/ir"
)

// JH512 is JH-512 of Wu, "The Hash Function JH" (2011, 42 rounds), in the paper's bit-sliced form.
func JH512(b *ir.Builder, message []ir.Byte) []ir.Byte { return jh(b, message, 64) }

// JH256 is JH-256.
func JH256(b *ir.Builder, message []ir.Byte) []ir.Byte { return jh(b, message, 32) }

const jhRounds = 42

func jh(b *ir.Builder, message []ir.Byte, digestSize int) []ir.Byte {
	h := ir.Regroup[ir.U64](zeroFill(b, ir.Consts(b, bigEndian(8*digestSize, 2)...), 128)...)
	h = jhCompress(h, zeros[uint64](b, 8))
	// The padding is at least a block long.
	for _, block := range blocks(pad(b, message, 0x80, 64, bigEndian(8*len(message), 63)), 64) {
		h = jhCompress(h, ir.Regroup[ir.U64](block...))
	}
	return ir.Regroup[ir.Byte](h...)[128-digestSize:]
}

// jhCompress is F8. Words 2i and 2i+1 are the halves of the paper's 128-bit x_i.
func jhCompress(h, m []ir.U64) []ir.U64 {
	constants := jhConstants()
	x := ir.Repeat(jhRounds/7, slices.Concat(xorEach(h[:8], m), h[8:]), func(t ir.Trip, x []ir.U64) []ir.U64 {
		// The halves meet only in the last swap, so each can run its seven rounds alone.
		for half := range 2 {
			var even, odd [4]ir.U64
			for i := range 4 {
				even[i], odd[i] = x[4*i+half], x[4*i+2+half]
			}
			for r := range 7 {
				constant := func(i int) ir.U64 { return ir.TripConst(t, func(trip int) uint64 { return constants[7*trip+r][i] }) }
				even, odd = jhSBoxes(even, constant(half)), jhSBoxes(odd, constant(2+half))
				odd = jhAddDouble(odd, even)
				even = jhAddDouble(even, odd)
				for i := range odd {
					odd[i] = jhSwap(odd[i], 1<<r)
				}
			}
			for i := range 4 {
				x[4*i+half], x[4*i+2+half] = even[i], odd[i]
			}
		}
		for i := 2; i < len(x); i += 4 {
			x[i], x[i+1] = x[i+1], x[i]
		}
		return x
	})
	return slices.Concat(x[:8], xorEach(x[8:], m))
}

// jhSBoxes applies S0 where c has a zero and S1 where it has a one. x[0] holds the highest bits.
func jhSBoxes(x [4]ir.U64, c ir.U64) [4]ir.U64 {
	x[3] = x[3].Not()
	x[0] = x[0].Xor(x[2].Not().And(c))
	t := c.Xor(x[0].And(x[1]))
	x[0] = x[0].Xor(x[2].And(x[3]))
	x[3] = x[3].Xor(x[1].Not().And(x[2]))
	x[1] = x[1].Xor(x[0].And(x[2]))
	x[2] = x[2].Xor(x[3].Not().And(x[0]))
	x[0] = x[0].Xor(x[1].Or(x[3]))
	x[3] = x[3].Xor(x[1].And(x[2]))
	x[1] = x[1].Xor(t.And(x[0]))
	x[2] = x[2].Xor(t)
	return x
}

// jhAddDouble is x + 2y modulo X^4 + X + 1, which is half of L.
func jhAddDouble(x, y [4]ir.U64) [4]ir.U64 {
	return [4]ir.U64{x[0].Xor(y[1]), x[1].Xor(y[2]), x[2].Xor(y[3], y[0]), x[3].Xor(y[0])}
}

// jhSwap exchanges neighbouring groups of n bits. Groups of 64 are whole words, which it leaves to its caller.
func jhSwap(x ir.U64, n int) ir.U64 {
	if n < 8 {
		var swap ir.ByteMap
		for bit := range 8 {
			swap |= 1 << (8*bit + (bit ^ n))
		}
		return x.MapBytes(swap)
	}
	bytes := ir.Regroup[ir.Byte](x)
	return ir.Regroup[ir.U64](tabulate(8, func(i int) ir.Byte { return bytes[(i^n/8)%8] })...)[0]
}

// jhConstants holds, for each round, two words for the even elements and two for the odd. The first constant is the
// fraction of √2, and the round function R6 makes each from the one before.
var jhConstants = sync.OnceValue(func() (constants [jhRounds][4]uint64) {
	var nibbles []byte
	for _, x := range fraction(root(2, 2, 256), 32) {
		nibbles = append(nibbles, x>>4, x&0xf)
	}
	for r := range constants {
		var sliced [32]byte
		for place := range 256 {
			// The swaps stand for P8 but for a rotation of the number of each pair of elements.
			parity, pair, turns := place/128, place%128, r%7
			bit := 2*((pair>>turns|pair<<(7-turns))%128) + parity
			sliced[place/8] |= nibbles[bit/4] >> (3 - bit%4) & 1 << (7 - place%8)
		}
		for i := range constants[r] {
			constants[r][i] = binary.LittleEndian.Uint64(sliced[8*i:])
		}
		nibbles = jhR6(nibbles)
	}
	return constants
})

func jhR6(nibbles []byte) []byte {
	s0 := [16]byte{9, 0, 4, 11, 13, 12, 3, 15, 1, 10, 2, 6, 7, 5, 8, 14}
	double := func(x byte) byte { return x<<1 ^ (x>>3)*0x13 }
	next := make([]byte, 64)
	for pair := range 32 {
		even, odd := s0[nibbles[2*pair]], s0[nibbles[2*pair+1]]
		odd ^= double(even)
		even ^= double(odd)
		to := pair>>1 | pair&1<<4 // P6
		next[2*to], next[2*(to^16)+1] = even, odd
	}
	return next
}
