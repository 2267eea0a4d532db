package hash

import (
	"math/big"
	"slices"

	"adit/internal/compiler/ir"
)

// primes lists the first n primes.
func primes(n int) (found []int) {
	for candidate := 2; len(found) < n; candidate++ {
		if !slices.ContainsFunc(found, func(p int) bool { return candidate%p == 0 }) {
			found = append(found, candidate)
		}
	}
	return found
}

// root is the root of n of the given degree, times 2^precision, rounded down.
func root(n, degree, precision int) *big.Int {
	scaled := new(big.Int).Lsh(big.NewInt(int64(n)), uint(degree*precision))
	x, power, exponent := new(big.Int), new(big.Int), big.NewInt(int64(degree))
	for bit := scaled.BitLen() / degree; bit >= 0; bit-- {
		if power.Exp(x.SetBit(x, bit, 1), exponent, nil).Cmp(scaled) > 0 {
			x.SetBit(x, bit, 0)
		}
	}
	return x
}

// fraction is the lowest size bytes of a fixed-point number, big-endian.
func fraction(x *big.Int, size int) []byte {
	bytes := x.Bytes()
	return bytes[len(bytes)-size:]
}

// bigEndianWords reads constant bytes as words.
func bigEndianWords[T ir.Unsigned](bytes []byte) (words []T) {
	for chunk := range slices.Chunk(bytes, wordSize[T]()) {
		words = append(words, T(new(big.Int).SetBytes(chunk).Uint64()))
	}
	return words
}

// rootFractions is the first word of the fractional part of each number's root.
func rootFractions[T ir.Unsigned](numbers []int, degree int) []T {
	size := wordSize[T]()
	return tabulate(len(numbers), func(i int) T {
		return bigEndianWords[T](fraction(root(numbers[i], degree, 8*size), size))[0]
	})
}

// piWords is the first n words of the fraction of π, by Machin's formula: π = 16 arctan(1/5) - 4 arctan(1/239).
func piWords[T ir.Unsigned](n int) []T {
	const guard = 4 // extra bytes that absorb rounding errors
	size := n*wordSize[T]() + guard
	arctan := func(factor, x int64) *big.Int {
		sum, power := new(big.Int), new(big.Int).Lsh(big.NewInt(factor), uint(8*size))
		power.Quo(power, big.NewInt(x))
		for k := int64(1); power.Sign() != 0; k += 2 {
			sum.Add(sum, new(big.Int).Quo(power, big.NewInt(k)))
			power.Quo(power, big.NewInt(-x*x))
		}
		return sum
	}
	return bigEndianWords[T](fraction(new(big.Int).Sub(arctan(16, 5), arctan(4, 239)), size)[:size-guard])
}
