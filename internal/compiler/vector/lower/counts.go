package lower

import (
	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// expandCounts counts bits with shifts and sums, where the target has no instruction for it.
func (t Target) expandCounts(f *ir.Func) *ir.Func {
	return opt.Lower(f, func(e *opt.Emitter, n ir.Node) ir.Value {
		switch {
		case n.Op == ir.OpOnesCount && !t.OnesCount:
			return onesCount(e, n.Args[0])
		case n.Op == ir.OpLeadingZeros && !t.LeadingZeros:
			x := n.Args[0]
			for by := uint64(1); by < 32; by *= 2 { // sets every bit below the highest one
				x = e.Op(ir.OpOr, x, e.OpImm(ir.OpShr, by, x))
			}
			return e.Op(ir.OpSub, e.Const(ir.Type32, 32), onesCount(e, x))
		default:
			return e.Emit(n)
		}
	})
}

// onesCount sums the bits of each pair, then of each nibble and of each byte. A product adds up the bytes.
func onesCount(e *opt.Emitter, x ir.Value) ir.Value {
	field := func(x ir.Value, at, mask uint64) ir.Value { return e.OpConst(ir.OpAnd, e.OpImm(ir.OpShr, at, x), mask) }
	x = e.Op(ir.OpSub, x, field(x, 1, 0x55555555))
	x = e.Op(ir.OpAdd, field(x, 0, 0x33333333), field(x, 2, 0x33333333))
	x = field(e.Op(ir.OpAdd, x, e.OpImm(ir.OpShr, 4, x)), 0, 0x0f0f0f0f)
	return e.OpImm(ir.OpShr, 24, e.OpConst(ir.OpMul, x, 0x01010101))
}
