package x86

import (
	"fmt"
	"math/bits"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/x86/asm"
)

// An emitter is x86's vector.Emitter. It expands the operations that the processor lacks.
type emitter struct {
	g        *vector.Graph
	features Features
	size     int
}

func (e emitter) emit(op asm.Op, args ...vector.Ref) vector.Ref { return e.emitImm(op, 0, args...) }

func (e emitter) emitImm(op asm.Op, imm uint8, args ...vector.Ref) vector.Ref {
	return e.g.Emit(vector.Op(op), imm, e.size, args...)
}

func (e emitter) Select(f *ir.Func, n *ir.Node, args []vector.Ref) vector.Ref {
	switch n.Op {
	case ir.OpAdd:
		return e.Add(args[0], args[1])
	case ir.OpSub:
		return e.Sub(args[0], args[1])
	case ir.OpMul:
		// Zen multiplies words in three cycles, but Intel's cores take ten or more.
		slow := e.size == 8 || e.size == 4 && !e.features.Has(Zen5)
		if c, ok := f.Const(n.Args[1]); ok && slow && c > 1 && bits.OnesCount64(c-1) == 1 {
			return e.Add(e.shiftLeft(args[0], bits.TrailingZeros64(c-1)), args[0])
		}
		return e.Mul(args[0], args[1])
	case ir.OpAnd:
		return e.And(args[0], args[1])
	case ir.OpOr:
		return e.or(args[0], args[1])
	case ir.OpXor:
		return e.xor(args...)
	case ir.OpLogic3:
		return e.logic3(uint8(n.Imm), args...)
	case ir.OpShl:
		return e.shiftLeft(args[0], int(n.Imm))
	case ir.OpShr:
		return e.shiftRight(args[0], int(n.Imm))
	case ir.OpRotL:
		return e.rotate(args[0], int(n.Imm))
	case ir.OpMulHigh:
		return e.mulHigh(args[0], args[1])
	case ir.OpMin:
		return e.emit(asm.MinUD, args...)
	case ir.OpRotLBy:
		return e.rotateBy(args[0], args[1])
	case ir.OpLeadingZeros:
		return e.emit(asm.LzcntD, args...)
	case ir.OpOnesCount:
		return e.emit(asm.PopcntD, args...)
	case ir.OpSBox:
		return e.sbox(args[0], n.SBox)
	case ir.OpMapBytes:
		return e.mapBytes(args[0], ir.ByteMap(n.Imm))
	case ir.OpAESRound:
		return e.aes(asm.AESEnc, asm.AESEnc128, args[0], args[1])
	default:
		panic(fmt.Sprintf("x86: no instruction for %v", n.Op))
	}
}

// bySize picks the instruction for bytes, or for 16, 32 or 64 bits.
func (e emitter) bySize(ops ...asm.Op) asm.Op { return ops[bits.TrailingZeros(uint(e.size))] }

// logicOp picks the doubleword or the quadword form, so that an embedded broadcast covers an element.
func (e emitter) logicOp(d, q asm.Op) asm.Op {
	if e.size >= 8 {
		return q
	}
	return d
}

func (e emitter) Add(a, b vector.Ref) vector.Ref {
	return e.emit(e.bySize(asm.AddB, asm.AddW, asm.AddD, asm.AddQ), a, b)
}
func (e emitter) Sub(a, b vector.Ref) vector.Ref {
	return e.emit(e.bySize(asm.SubB, asm.SubW, asm.SubD, asm.SubQ), a, b)
}
func (e emitter) or(a, b vector.Ref) vector.Ref { return e.emit(e.logicOp(asm.OrD, asm.OrQ), a, b) }

func (e emitter) Mul16(a, b vector.Ref) vector.Ref      { return e.emit(asm.MulLW, a, b) }
func (e emitter) MulHigh16(a, b vector.Ref) vector.Ref  { return e.emit(asm.MulHW, a, b) }
func (e emitter) MulRound16(a, b vector.Ref) vector.Ref { return e.emit(asm.MulHRSW, a, b) }
func (e emitter) ShiftRight16(x vector.Ref, by int) vector.Ref {
	return e.emitImm(asm.SraW, uint8(by), x)
}

func (e emitter) Mul(a, b vector.Ref) vector.Ref {
	switch {
	case e.size == 1:
		odd := e.emit(asm.MulLW, e.emitImm(asm.SrlW, 8, a), e.And(b, e.g.Bytes(0, 0xff)))
		return e.or(e.And(e.emit(asm.MulLW, a, b), e.g.Bytes(0xff, 0)), odd)
	case e.size == 8 && !e.features.Has(AVX512):
		cross := e.Add(e.emit(asm.MulUDQ, e.shiftRight(a, 32), b), e.emit(asm.MulUDQ, a, e.shiftRight(b, 32)))
		return e.Add(e.emit(asm.MulUDQ, a, b), e.shiftLeft(cross, 32))
	default:
		return e.emit(e.bySize(asm.None, asm.MulLW, asm.MulLD, asm.MulLQ), a, b)
	}
}

// mulHigh takes the even words and the odd words through a 64-bit product each.
func (e emitter) mulHigh(a, b vector.Ref) vector.Ref {
	odd := func(x vector.Ref) vector.Ref {
		if e.g.Nodes[x].Uniform != nil {
			return x
		}
		return e.emitImm(asm.SrlQ, 32, x)
	}
	highs := e.Unzip(e.emit(asm.MulUDQ, a, b), e.emit(asm.MulUDQ, odd(a), odd(b)), 4, true)
	return e.emitImm(asm.ShufD, 0b11_01_10_00, highs)
}

func (e emitter) And(a, b vector.Ref) vector.Ref {
	for range 2 {
		if n := &e.g.Nodes[a]; asm.Op(n.Op) == e.logicOp(asm.XorD, asm.XorQ) && e.g.Nodes[n.Args[1]].Uniform.Is(0xff) {
			return e.emit(e.logicOp(asm.AndND, asm.AndNQ), n.Args[0], b)
		}
		a, b = b, a
	}
	return e.emit(e.logicOp(asm.AndD, asm.AndQ), a, b)
}

func (e emitter) xor(terms ...vector.Ref) vector.Ref {
	sum := terms[0]
	for terms = terms[1:]; len(terms) > 0; terms = terms[1:] {
		switch {
		case e.g.Nodes[terms[0]].Uniform.Is(0):
		case len(terms) > 1 && e.features.Has(AVX512):
			sum, terms = e.logic3(ir.LogicA^ir.LogicB^ir.LogicC, sum, terms[0], terms[1]), terms[1:]
		default:
			sum = e.emit(e.logicOp(asm.XorD, asm.XorQ), sum, terms[0])
		}
	}
	return sum
}

func (e emitter) logic3(truth uint8, args ...vector.Ref) vector.Ref {
	return e.emitImm(e.logicOp(asm.TernlogD, asm.TernlogQ), truth, args...)
}

// bitSelect takes each bit from a where the mask has a one, and from b elsewhere. It needs AVX-512.
func (e emitter) bitSelect(mask, a, b vector.Ref) vector.Ref {
	return e.logic3(ir.LogicA&ir.LogicB|^uint8(ir.LogicA)&ir.LogicC, mask, a, b)
}

func (e emitter) shiftLeft(x vector.Ref, by int) vector.Ref {
	switch {
	case by == 0:
		return x
	case by == 1:
		return e.Add(x, x)
	case e.size == 1:
		return e.mapBytes(x, ir.NewByteMap(func(b byte) byte { return b << by }))
	default:
		return e.emitImm(e.bySize(asm.None, asm.SllW, asm.SllD, asm.SllQ), uint8(by), x)
	}
}

func (e emitter) shiftRight(x vector.Ref, by int) vector.Ref {
	if e.size == 1 {
		return e.mapBytes(x, ir.NewByteMap(func(b byte) byte { return b >> by }))
	}
	return e.emitImm(e.bySize(asm.None, asm.SrlW, asm.SrlD, asm.SrlQ), uint8(by), x)
}

func (e emitter) rotate(x vector.Ref, by int) vector.Ref {
	switch {
	case e.size == 1:
		return e.mapBytes(x, ir.NewByteMap(func(b byte) byte { return bits.RotateLeft8(b, by) }))
	case by == 32 || by%8 == 0 && !e.features.Has(AVX512):
		return e.permute(x, func(i int) int { return (i + e.size - by/8) % e.size })
	case e.features.Has(AVX512):
		return e.emitImm(e.bySize(asm.None, asm.None, asm.RolD, asm.RolQ), uint8(by), x)
	default:
		return e.or(e.shiftRight(x, 8*e.size-by), e.shiftLeft(x, by))
	}
}

func (e emitter) rotateBy(x, by vector.Ref) vector.Ref {
	if e.features.Has(AVX512) {
		return e.emit(asm.RolVD, x, by)
	}
	by = e.And(by, e.g.Bytes(31, 0, 0, 0))
	return e.or(e.emit(asm.SllVD, x, by), e.emit(asm.SrlVD, x, e.Sub(e.g.Bytes(32, 0, 0, 0), by))) // a shift by 32 gives 0
}
