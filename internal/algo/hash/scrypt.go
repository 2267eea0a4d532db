package hash

import (
	"math/bits"
	"slices"

	"adit/internal/compiler/ir"
)

// A Core mixes sixteen words.
type Core func(x []ir.U32) []ir.U32

// Salsa is the core of Bernstein, "The Salsa20 family of stream ciphers", with the given number of rounds.
func Salsa(rounds int) Core { return doubleRounds(rounds/2, salsaDoubleRound) }

// ChaCha is the core of Bernstein, "ChaCha, a variant of Salsa20", with the given number of rounds.
func ChaCha(rounds int) Core {
	return doubleRounds(rounds/2, func(x []ir.U32) { blakeRound(x, [4]int{16, 20, 24, 25}, nil) })
}

func doubleRounds(n int, doubleRound func(x []ir.U32)) Core {
	return func(in []ir.U32) []ir.U32 {
		return addEach(in, ir.Repeat(n, in, func(_ ir.Trip, x []ir.U32) []ir.U32 {
			doubleRound(x)
			return x
		}))
	}
}

func salsaDoubleRound(x []ir.U32) {
	for i := range 8 {
		// A quarter round starts on the diagonal. The first four go down their columns, and the others along their rows.
		word := func(step int) *ir.U32 {
			row, column := (i+step)%4, i%4
			if i >= 4 {
				row, column = column, row
			}
			return &x[4*row+column]
		}
		for step, rotation := range [4]int{7, 9, 13, 18} {
			*word(step + 1) = word(step + 1).Xor(word(step).Add(*word(step + 3)).RotL(rotation))
		}
	}
}

// ROMix is scryptROMix of RFC 7914, section 5, with n cells of the message's size. With a lookup gap it stores only the
// first cell of each gap, and recomputes the others from that.
func ROMix(n int, core Core) Func {
	return func(b *ir.Builder, message []ir.Byte) []ir.Byte {
		x := ir.Regroup[ir.U32](message...)
		size := len(x)
		v, gap := ir.NewThinScratch[ir.Block](b, n, size/4)
		x = ir.Repeat(n/gap, append(x, ir.Const[uint32](b, 0)), func(_ ir.Trip, state []ir.U32) []ir.U32 {
			x, i := state[:size], state[size]
			v.Store(i, ir.Regroup[ir.Block](x...))
			return append(iterate(gap, x, func(x []ir.U32) []ir.U32 { return blockMix(x, core) }), i.Add(i.Const(1)))
		})
		x = ir.Repeat(n, x[:size], func(_ ir.Trip, x []ir.U32) []ir.U32 {
			j := x[size-16].And(x[0].Const(uint32(n - 1)))
			kept := ir.Regroup[ir.U32](v.Load(j.Shr(bits.TrailingZeros(uint(gap))))...)
			return blockMix(xorEach(x, blockMixUpTo(gap-1, j.And(j.Const(uint32(gap-1))), kept, core)), core)
		})
		v.Release()
		return ir.Regroup[ir.Byte](x...)
	}
}

// blockMixUpTo applies blockMix a number of times that varies by lane. Every lane runs all the steps, and masks the extra
// ones.
func blockMixUpTo(most int, times ir.U32, x []ir.U32, core Core) []ir.U32 {
	return iterate(most, append(x, times), func(state []ir.U32) []ir.U32 {
		x, left := state[:len(x)], state[len(x)].Sub(times.Const(1))
		mixed, done := blockMix(x, core), bitMask(left, 31)
		return append(tabulate(len(x), func(i int) ir.U32 { return choose(done, x[i], mixed[i]) }), left)
	})[:len(x)]
}

// iterate applies a step n times, in a loop if that is more than once.
func iterate(n int, x []ir.U32, step func([]ir.U32) []ir.U32) []ir.U32 {
	switch n {
	case 0:
		return x
	case 1:
		return step(x)
	}
	return ir.Repeat(n, x, func(_ ir.Trip, x []ir.U32) []ir.U32 { return step(x) })
}

// blockMix is scryptBlockMix, section 4.
func blockMix(words []ir.U32, core Core) []ir.U32 {
	var evenAndOdd [2][]ir.U32
	x := words[len(words)-16:]
	for i := range len(words) / 16 {
		x = core(xorEach(x, words[16*i:]))
		evenAndOdd[i%2] = append(evenAndOdd[i%2], x...)
	}
	return slices.Concat(evenAndOdd[:]...)
}
