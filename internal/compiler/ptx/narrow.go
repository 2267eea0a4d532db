package ptx

import (
	"math/bits"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// narrow rewrites a graph in 32-bit operations, so that later passes see which halves are uniform or dead. Extracts,
// concatenations, 64-bit arithmetic and the products that become table lookups stay wide.
func narrow(f *ir.Func) *ir.Func { return opt.Lower(f, narrowNode) }

func narrowNode(e *opt.Emitter, n ir.Node) ir.Value {
	shifts := n.Op == ir.OpShl || n.Op == ir.OpShr || n.Op == ir.OpRotL
	arithmetic := n.Op == ir.OpAdd || n.Op == ir.OpSub || n.Op == ir.OpMul
	bytewise := n.Op.Bitwise() || n.Op == ir.OpMapBytes
	switch {
	case n.Op == ir.OpAESRound:
		return narrowAES(e, n.Args[0], n.Args[1])
	case n.Type == ir.Type8 && (shifts || arithmetic || bytewise):
		return widenByteOp(e, n)
	case n.Type.Size() > 4 && bytewise:
		return eachWord(e, n)
	case n.Op == ir.OpMapBytes:
		return mapBytes(e, n.Args[0], ir.ByteMap(n.Imm))
	case n.Type == ir.Type64 && shifts:
		return narrowShift(e, n)
	default:
		return e.Emit(n)
	}
}

func eachWord(e *opt.Emitter, n ir.Node) ir.Value {
	words := make([]ir.Value, n.Type.Size()/4)
	for i := range words {
		word := ir.Node{Op: n.Op, Type: ir.Type32, Imm: n.Imm}
		for _, a := range n.Args {
			word.Args = append(word.Args, e.Extract(ir.Type32, a, 4*i))
		}
		words[i] = narrowNode(e, word)
	}
	return e.Concat(n.Type, words...)
}

func narrowAES(e *opt.Emitter, state, key ir.Value) ir.Value {
	columns := e.Split(ir.Type32, key)
	for c := range columns {
		mixed := ir.Node{Op: ir.OpLinear, Type: ir.Type32, Matrix: ir.AESMixColumn}
		for r := range 4 {
			x := e.Extract(ir.Type8, state, ir.AESShiftRows(r, c))
			mixed.Args = append(mixed.Args, e.Emit(ir.Node{Op: ir.OpSBox, Type: ir.Type8, SBox: ir.AESSBox, Args: []ir.Value{x}}))
		}
		columns[c] = e.Op(ir.OpXor, e.Emit(mixed), columns[c])
	}
	return e.Concat(ir.TypeBlock, columns...)
}

// widenByteOp computes in the low byte of a word.
func widenByteOp(e *opt.Emitter, n ir.Node) ir.Value {
	zero := e.Const(ir.Type8, 0)
	word := ir.Node{Op: n.Op, Type: ir.Type32, Imm: n.Imm}
	for _, a := range n.Args {
		top := zero
		if n.Op == ir.OpRotL {
			top = a // so that the bits which wrap around are the byte's own
		}
		word.Args = append(word.Args, e.Concat(ir.Type32, a, zero, zero, top))
	}
	return e.Extract(ir.Type8, narrowNode(e, word), 0)
}

// narrowShift funnel-shifts a sequence of four words: the value next to zeros, or next to itself for a rotation.
func narrowShift(e *opt.Emitter, n ir.Node) ir.Value {
	halves, zero := e.Split(ir.Type32, n.Args[0]), e.Const(ir.Type32, 0)
	low, high, left := halves[0], halves[1], n.Imm
	words := [4]ir.Value{low, high, low, high}
	switch {
	case n.Op == ir.OpShl:
		words[0], words[1] = zero, zero
	case n.Op == ir.OpShr && left > 0:
		words[2], words[3], left = zero, zero, 64-left
	}
	at := 2 - left/32
	return e.Concat(ir.Type64, e.OpImm(ir.OpFunnel, left%32, words[at], words[at-1]), e.OpImm(ir.OpFunnel, left%32, words[at+1], words[at]))
}

const (
	everyByte = 0x01010101
	signs     = 0xba98 // the prmt selector that replicates each byte's sign bit
)

// mapBytes xors one shifted and masked copy of x for each diagonal of the matrix. The top bit, which doubling in a
// field sends to several places, is spread over its byte instead.
func mapBytes(e *opt.Emitter, x ir.Value, m ir.ByteMap) ir.Value {
	terms := []ir.Value{e.Const(ir.Type32, 0)}
	if top := m.Image(7); bits.OnesCount8(top) > 1 {
		spread := e.Op(ir.OpPermute, x, x, e.Const(ir.Type32, signs))
		terms = append(terms, e.OpConst(ir.OpAnd, spread, uint64(top)*everyByte))
		m &^= 0xff << 56
	}
	var shifted []ir.Value
	var masks []byte
	for left := -7; left <= 7; left++ {
		var mask byte
		for k := max(0, -left); k < min(8, 8-left); k++ {
			mask |= m.Image(k) & (1 << (k + left))
		}
		switch {
		case mask == 0:
			continue
		case left < 0:
			shifted = append(shifted, e.OpImm(ir.OpShr, uint64(-left), x))
		default:
			shifted = append(shifted, e.OpImm(ir.OpShl, uint64(left), x))
		}
		masks = append(masks, mask)
	}
	if len(masks) == 2 && masks[0] == ^masks[1] {
		// As a bit select it needs one mask, and so fits in one lop3.
		terms = append(terms, shifted[1])
		shifted, masks = []ir.Value{e.Op(ir.OpXor, shifted[0], shifted[1])}, masks[:1]
	}
	for i, mask := range masks {
		terms = append(terms, e.OpConst(ir.OpAnd, shifted[i], uint64(mask)*everyByte))
	}
	return e.Fold(ir.OpXor, terms)
}
