package arm64

import (
	"fmt"
	"math/bits"

	"adit/internal/compiler/arm64/asm"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
)

// An emitter is NEON's vector.Emitter. It expands the operations that the processor lacks.
type emitter struct {
	g        *vector.Graph
	features Features
	size     int
	*fusion
}

func (e emitter) emit(op asm.Op, args ...vector.Ref) vector.Ref { return e.emitImm(op, 0, args...) }

func (e emitter) emitImm(op asm.Op, imm uint8, args ...vector.Ref) vector.Ref {
	e.plain++
	return e.g.Emit(vector.Op(op), imm, e.size, args...)
}

// sized emits an instruction on fields of so many bytes.
func (e emitter) sized(op asm.Op, size int, args ...vector.Ref) vector.Ref {
	return e.emitImm(op, log2(size), args...)
}

func log2(size int) uint8 { return uint8(bits.TrailingZeros(uint(size))) }

func (e emitter) Select(f *ir.Func, n *ir.Node, args []vector.Ref) vector.Ref {
	e.markShared(f, n, args)
	if n.Op == ir.OpMul && e.size > 1 {
		if c, ok := f.Const(n.Args[1]); ok && c > 1 && bits.OnesCount64(c-1) == 1 {
			return e.Add(e.shiftLeft(args[0], e.size, bits.TrailingZeros64(c-1)), args[0])
		}
	}
	return e.operation(n, args)
}

func (e emitter) operation(n *ir.Node, args []vector.Ref) vector.Ref {
	switch n.Op {
	case ir.OpAdd:
		return e.Add(args[0], args[1])
	case ir.OpSub:
		return e.Sub(args[0], args[1])
	case ir.OpMul:
		return e.Mul(args[0], args[1])
	case ir.OpAnd:
		return e.And(args[0], args[1])
	case ir.OpOr:
		return e.emit(asm.Orr, args...)
	case ir.OpXor:
		return e.xor(args[0], args[1])
	case ir.OpLogic3:
		return e.logic(uint8(n.Imm), args)
	case ir.OpShl:
		return e.shiftLeft(args[0], e.size, int(n.Imm))
	case ir.OpShr:
		return e.shiftRight(asm.Ushr, e.size, int(n.Imm), args[0])
	case ir.OpRotL:
		return e.rotate(args[0], int(n.Imm))
	case ir.OpMulHigh:
		return e.Unzip(e.sized(asm.Umull, 4, args...), e.sized(asm.Umull2, 4, args...), 4, true)
	case ir.OpMin:
		return e.sized(asm.Umin, 4, args...)
	case ir.OpRotLBy: // the count is the lowest byte, and a negative one shifts right
		left, right := e.And(args[1], e.g.Bytes(31)), e.emit(asm.Orr, args[1], e.g.Bytes(256-32))
		return e.emit(asm.Orr, e.sized(asm.Ushl, 4, args[0], left), e.sized(asm.Ushl, 4, args[0], right))
	case ir.OpLeadingZeros:
		return e.sized(asm.Clz, 4, args...)
	case ir.OpOnesCount:
		return e.sized(asm.Uaddlp, 2, e.sized(asm.Uaddlp, 1, e.emit(asm.Cnt, args...)))
	case ir.OpSBox:
		return e.sbox(args[0], n.SBox)
	case ir.OpMapBytes:
		return e.mapBytes(args[0], ir.ByteMap(n.Imm))
	case ir.OpAESRound:
		return e.aesRound(args[0], args[1])
	default:
		panic(fmt.Sprintf("arm64: no instruction for %v", n.Op))
	}
}

func (e emitter) Add(a, b vector.Ref) vector.Ref { return e.sized(asm.Add, e.size, a, b) }
func (e emitter) Sub(a, b vector.Ref) vector.Ref { return e.sized(asm.Sub, e.size, a, b) }
func (e emitter) And(a, b vector.Ref) vector.Ref { return e.emit(asm.And, a, b) }

func (e emitter) Mul(a, b vector.Ref) vector.Ref {
	if e.size < 8 {
		return e.sized(asm.Mul, e.size, a, b)
	}
	cross := e.sized(asm.Uaddlp, 4, e.sized(asm.Mul, 4, a, e.sized(asm.Rev64, 4, b)))
	return e.Add(e.mulLow(a, b), e.shiftLeft(cross, 8, 32))
}

// mulLow multiplies the lower halves of 64-bit words.
func (e emitter) mulLow(a, b vector.Ref) vector.Ref {
	return e.sized(asm.Umull, 4, e.Unzip(a, a, 4, false), e.Unzip(b, b, 4, false))
}

func (e emitter) Mul16(a, b vector.Ref) vector.Ref      { return e.sized(asm.Mul, 2, a, b) }
func (e emitter) MulRound16(a, b vector.Ref) vector.Ref { return e.sized(asm.Sqrdmulh, 2, a, b) }

// MulHigh16 halves a doubled product, which saturates only if both factors are -2^15. A residue's constant never is.
func (e emitter) MulHigh16(a, b vector.Ref) vector.Ref {
	return e.ShiftRight16(e.sized(asm.Sqdmulh, 2, a, b), 1)
}

func (e emitter) ShiftRight16(x vector.Ref, by int) vector.Ref {
	return e.shiftRight(asm.Sshr, 2, by, x)
}

func (e emitter) shiftLeft(x vector.Ref, size, by int) vector.Ref {
	switch by {
	case 0:
		return x
	case 1:
		return e.sized(asm.Add, size, x, x) // more pipes can add than shift
	default:
		return e.emitImm(asm.Shl, uint8(8*size+by), x)
	}
}

func (e emitter) shiftRight(op asm.Op, size, by int, args ...vector.Ref) vector.Ref {
	return e.emitImm(op, uint8(16*size-by), args...)
}

func (e emitter) rotate(x vector.Ref, by int) vector.Ref {
	switch {
	case e.size == 8 && (by%8 != 0 || e.absorbable(x, asm.Eor) != nil) && e.takeSHA3():
		return e.emitImm(asm.Xar, uint8(64-by), e.xorTerms(x)...)
	case by%8 == 0:
		return e.permute(x, func(i int) int { return i&^(e.size-1) | (i-by/8)&(e.size-1) })
	default:
		return e.shiftRight(asm.Sri, e.size, 8*e.size-by, e.shiftLeft(x, e.size, by), x)
	}
}
