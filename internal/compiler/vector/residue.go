package vector

import (
	"math"

	"adit/internal/compiler/ir"
)

// A residue modulo 257 is a signed 16-bit number with a known bound. It is reduced lazily, only before it could
// overflow.
const (
	maxBound       = math.MaxInt16
	lazyBound      = 4200  // a product up to this is left as it is
	canonicalBound = 16000 // up to this, remainder gives -128 to 128
	remainderBound = 32000 // and up to this, -129 to 128
)

func (s *selector) residue(v ir.Value) Ref {
	n, e := &s.f.Nodes[v], s.at(2)
	x := n.Args[0]
	s.value(x)
	switch n.Op {
	case ir.OpResidue:
		s.bounds[v] = math.MaxUint8
		return s.join(1, s.refs[x], s.Bytes(0))
	case ir.OpMul:
		factor, _ := s.f.Const(n.Args[1])
		var product Ref
		product, s.bounds[v] = s.times(s.refs[x], s.bounds[x], int(factor+128)%ir.Modulus-128)
		return product
	}
	y := n.Args[1]
	s.value(y)
	if s.bounds[x]+s.bounds[y] > maxBound {
		s.reduceTo(x, maxBound/2)
		s.reduceTo(y, maxBound/2)
	}
	s.bounds[v] = s.bounds[x] + s.bounds[y]
	if n.Op == ir.OpAdd {
		return e.Add(s.refs[x], s.refs[y])
	}
	return e.Sub(s.refs[x], s.refs[y])
}

// reduceTo brings a selected residue within a bound, for its later users too. It relies on 256 being -1 modulo 257.
func (s *selector) reduceTo(v ir.Value, bound int) {
	if e, x := s.at(2), s.refs[v]; s.bounds[v] > bound {
		s.refs[v], s.bounds[v] = e.Sub(e.And(x, s.const16(0xff)), e.ShiftRight16(x, 8)), 255+128
	}
}

func (s *selector) const16(c int) Ref { return s.number(2, uint64(c)) }

// times multiplies by a constant from -128 to 128, and returns the product with its bound.
func (s *selector) times(x Ref, bound, c int) (Ref, int) {
	switch e, product := s.at(2), bound*max(c, -c); {
	case product <= lazyBound:
		return e.Mul16(x, s.const16(c)), product
	case product <= remainderBound:
		return s.remainder(x, c, 128), 129
	default:
		// Barrett's method: the quotient is off by at most a half, plus a half for each 2^15 of x.
		quotient := e.MulRound16(x, s.const16(int(math.Round(float64(c<<15)/ir.Modulus))))
		return e.Sub(e.Mul16(x, s.const16(c)), e.Mul16(quotient, s.const16(ir.Modulus))), 130 + bound*ir.Modulus>>16
	}
}

// remainder reduces p = cx. Since 255·257 is 2^16 - 1, if p = 257q + r then 255p is 255r - q modulo 2^16, and 257
// times that is 2^16·r - p. The bias, times 257, makes up for p, so that the upper half is r.
func (s *selector) remainder(x Ref, c, bias int) Ref {
	e := s.at(2)
	return e.MulHigh16(e.Add(e.Mul16(x, s.const16(255*c)), s.const16(bias)), s.const16(ir.Modulus))
}

// lift returns a residue's canonical representative, from -128 to 128.
func (s *selector) lift(v ir.Value) Ref {
	s.value(v)
	s.reduceTo(v, canonicalBound)
	return s.remainder(s.refs[v], 1, 63)
}

// halfProducts multiplies the low 16 bits of two words by a factor, and packs the products into one word.
func (s *selector) halfProducts(low, high ir.Value, factor uint16) Ref {
	by := s.number(2, uint64(factor))
	if a, b, e := &s.f.Nodes[low], &s.f.Nodes[high], s.at(2); a.Op == ir.OpLift && b.Op == ir.OpLift {
		return s.join(2, e.Mul16(s.lift(a.Args[0]), by), e.Mul16(s.lift(b.Args[0]), by))
	}
	return s.at(4).Mul16(s.assemble(append(s.lowHalf(low), s.lowHalf(high)...)), by)
}

func (s *selector) lowHalf(v ir.Value) []ir.ByteSource {
	if n := &s.f.Nodes[v]; n.Op == ir.OpShr && n.Imm == 16 {
		return s.sources(n.Args[0], 2, 2)
	}
	return s.sources(v, 0, 2)
}
