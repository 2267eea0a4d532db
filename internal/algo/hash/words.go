package hash

import (
	"math/bits"
	"slices"

	"adit/internal/compiler/ir"
)

// wordSize is the number of bytes in a T.
func wordSize[T ir.Unsigned]() int { return bits.Len64(uint64(^T(0))) / 8 }

func zeros[T ir.Unsigned](b *ir.Builder, n int) []ir.Word[T] {
	return slices.Repeat(ir.Consts[T](b, 0), n)
}

// xorEach xors lists of the first one's length, element by element.
func xorEach[V interface{ Xor(...V) V }](xs []V, others ...[]V) []V {
	sums := slices.Clone(xs)
	for i := range sums {
		for _, ys := range others {
			sums[i] = sums[i].Xor(ys[i])
		}
	}
	return sums
}

// flip xors a constant into a word.
func flip[T ir.Unsigned](x *ir.Word[T], mask T) { *x = x.Xor(x.Const(mask)) }

// addEach adds two lists, word by word.
func addEach[T ir.Unsigned](xs, ys []ir.Word[T]) []ir.Word[T] {
	return tabulate(len(xs), func(i int) ir.Word[T] { return xs[i].Add(ys[i]) })
}

// choose takes each bit from y where x has a one, and from z elsewhere.
func choose[T ir.Unsigned](x, y, z ir.Word[T]) ir.Word[T] { return y.Xor(z).And(x).Xor(z) }

// majority has each bit that two or three of its arguments have.
func majority[T ir.Unsigned](x, y, z ir.Word[T]) ir.Word[T] { return y.Or(z).And(x).Or(y.And(z)) }

// tabulate lists f(0) to f(n-1).
func tabulate[E any](n int, f func(i int) E) []E {
	list := make([]E, n)
	for i := range list {
		list[i] = f(i)
	}
	return list
}

// rotated is the list that starts at element n of xs and wraps round.
func rotated[E any](xs []E, n int) []E {
	n = mod(n, len(xs))
	return slices.Concat(xs[n:], xs[:n])
}

func reversed[E any](xs []E) []E {
	xs = slices.Clone(xs)
	slices.Reverse(xs)
	return xs
}

// mod is the remainder that is never negative.
func mod(x, n int) int { return (x%n + n) % n }

// asRows cuts the words that a graph holds of some rows into those rows.
func asRows(b *ir.Builder, words []ir.U64) []ir.Row[uint64] {
	return slices.Collect(slices.Chunk(ir.Row[uint64](words), b.RowSize()))
}

func lowHalf(x ir.U64) ir.U64 { return x.And(x.Const(1<<32 - 1)) }

// repeatVectors is ir.Repeat for words that streams should keep in vectors, and counters that they should not. The body
// changes both in place.
func repeatVectors(b *ir.Builder, n int, counters []ir.U32, words []ir.U64, body func(t ir.Trip, counters []ir.U32, words []ir.U64)) []ir.U64 {
	if !b.Streams {
		_, words = ir.RepeatPair(n, counters, words, body)
		return words
	}
	_, blocks := ir.RepeatPair(n, counters, ir.Regroup[ir.Block](words...), func(t ir.Trip, counters []ir.U32, blocks []ir.Block) {
		words := ir.Regroup[ir.U64](blocks...)
		body(t, counters, words)
		copy(blocks, ir.Regroup[ir.Block](words...))
	})
	return ir.Regroup[ir.U64](blocks...)
}
