package lower

import "adit/internal/compiler/ir"

// HalfProducts recognizes a 32-bit sum whose halves are the low 16 bits of two products by one constant. That is
// how a definition multiplies 16-bit numbers, and one instruction can do it.
func HalfProducts(f *ir.Func, n *ir.Node) (low, high ir.Value, factor uint16, ok bool) {
	if n.Op != ir.OpAdd || n.Type != ir.Type32 {
		return 0, 0, 0, false
	}
	for i := range 2 {
		product, mask := byConstant(f, n.Args[i], ir.OpAnd)
		low, lowFactor := byConstant(f, product, ir.OpMul)
		high, highFactor := byConstant(f, n.Args[1-i], ir.OpMul)
		if mask == 0xffff && highFactor != 0 && highFactor == lowFactor<<16 {
			return low, high, uint16(lowFactor), true
		}
	}
	return 0, 0, 0, false
}

// byConstant takes x op c apart. For anything else, c is 0.
func byConstant(f *ir.Func, v ir.Value, op ir.Op) (x ir.Value, c uint64) {
	if n := &f.Nodes[v]; n.Op == op {
		if c, ok := f.Const(n.Args[1]); ok {
			return n.Args[0], c
		}
	}
	return v, 0
}
