package hash

import (
	"math"

	"adit/internal/compiler/ir"
)

// A Divisor is a number under 2^31 that the job brings. Remainders are by Barrett's method: the quotient that the
// reciprocal gives is at most one too small.
type Divisor struct {
	n          ir.U32
	reciprocal ir.U64 // 2^64 - 1 divided by n
}

// DivisorWords is what a job has to bring for a divisor.
func DivisorWords(n uint32) []uint32 {
	reciprocal := math.MaxUint64 / uint64(n)
	return []uint32{n, uint32(reciprocal), uint32(reciprocal >> 32)}
}

// DivisorIn reads DivisorWords from the start of a list, and returns the rest.
func DivisorIn(words []ir.U32) (Divisor, []ir.U32) {
	return Divisor{words[0], ir.Regroup[ir.U64](words[1:3]...)[0]}, words[3:]
}

// Remainder is x modulo the divisor.
func (d Divisor) Remainder(x ir.U32) ir.U32 {
	r := x.Sub(x.MulHigh(ir.Regroup[ir.U32](d.reciprocal)[1]).Mul(d.n))
	return r.Min(r.Sub(d.n))
}

// Remainder64 is the same for a longer x.
func (d Divisor) Remainder64(x ir.U64) ir.U32 {
	low := func(w ir.U64) ir.U32 { return ir.Regroup[ir.U32](w)[0] }
	quotient, _ := ir.FullProduct(x, d.reciprocal)
	less := low(x).Sub(low(quotient).Mul(d.n), d.n)
	return less.Add(d.n.And(bitMask(less, 31)))
}
