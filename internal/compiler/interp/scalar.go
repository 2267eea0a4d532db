package interp

import "adit/internal/compiler/ir"

// A scalarStep is a step on one lane whose arguments are one or two words. A job's work is mostly these, and
// they take a fifth of the time when they need no slices.
type scalarStep struct {
	op        ir.Op
	by, width uint8
	dst, a, b uint32
}

func isScalar(n *ir.Node) bool {
	return n.Op >= ir.OpAdd && n.Op <= ir.OpRotL && n.Type != ir.TypeBlock && n.Type != ir.TypeResidue
}

func runScalars(steps []scalarStep, storage []uint64) {
	for _, s := range steps {
		a, b := storage[s.a], storage[s.b]
		switch s.op {
		case ir.OpAdd:
			a += b
		case ir.OpSub:
			a -= b
		case ir.OpMul:
			a *= b
		case ir.OpAnd:
			a &= b
		case ir.OpOr:
			a |= b
		case ir.OpXor:
			a ^= b
		case ir.OpShl:
			a <<= s.by & 63
		case ir.OpShr:
			a >>= s.by & 63
		default:
			a = a<<(s.by&63) | a>>((s.width-s.by)&63)
		}
		storage[s.dst] = a & (^uint64(0) >> (-s.width & 63))
	}
}
