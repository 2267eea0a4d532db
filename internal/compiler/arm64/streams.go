package arm64

import (
	"adit/internal/compiler/arm64/asm"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/vector/stream"
)

// CompileStreams is Compile for package stream. Its error may also be stream.ErrUnsupported.
func CompileStreams(f *ir.Func, features Features, o stream.Options) (vector.Program, error) {
	t := &stream.Target{
		Generals: len(streamRegisters), Vectors: 32 - spareVectors, VectorBytes: vectorBytes, AESBytes: vectorBytes,
		ShufflesTwo: func([]stream.Pick) bool { return true },
		NewEncoder: func(constant func([]byte) stream.Operand) stream.Encoder {
			return &streamEncoder{constant: constant, emitter: emitter{nil, features, vectorBytes, newFusion()}}
		},
	}
	if !features.Has(AES) && f.Has(ir.OpAESRound) {
		t.Vectors = asm.FirstTable - spareVectors
	}
	return stream.Compile(f, t, o)
}

// streamRegisters are the general registers that hold values.
var streamRegisters = []asm.GPR{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25, 26}

// These, and the first so many vectors, are temporaries within one instruction.
const spareAddress, spareOperand, spareVectors = 16, 17, 5

// A streamEncoder is NEON's stream.Encoder.
type streamEncoder struct {
	asm      asm.Assembler
	emitter  emitter
	constant func([]byte) stream.Operand
	hasSBox  bool // the code since the last label has loaded AES's
}

// Code is called wherever a label is made.
func (e *streamEncoder) Code() []byte {
	e.hasSBox = false
	return e.asm.Code
}

func (e *streamEncoder) Return() { e.asm.Return() }

func (e *streamEncoder) Repeat(counter stream.Operand, every, trips, top int) {
	count := e.general(8, counter, spareOperand)
	e.asm.AddNumber(count, count, 1)
	e.access(asm.Stores[8], uint8(count), counter)
	e.asm.Compute(asm.BitAnd, 8, spareAddress, count, e.asm.Set(asm.Spare, every-1))
	e.asm.IfLess(asm.Zero, spareAddress, func() { e.asm.LoopWhileLess(count, e.asm.Set(asm.Spare, trips), top) })
}

func (e *streamEncoder) IfBelow(counter stream.Operand, trips int, emit func()) {
	e.asm.IfLess(e.general(8, counter, spareOperand), e.asm.Set(asm.Spare, trips), emit)
}

func gpr(r stream.Register) asm.GPR {
	if r == stream.Base {
		return rowsBase
	}
	return streamRegisters[r]
}

// access adds the index last, since that is what a stream waits for.
func (e *streamEncoder) access(x asm.Access, register uint8, at stream.Operand) {
	base, near := gpr(at.Register), x.Reach(int(at.Offset))
	if far := int(at.Offset) - near; far != 0 {
		e.asm.AddNumber(spareAddress, base, far)
		base = spareAddress
	}
	if at.Index != stream.NoRegister {
		e.asm.AddScaled(spareAddress, base, gpr(at.Index), 1)
		base = spareAddress
	}
	e.asm.Access(x, register, base, near)
}

// general returns an operand's register, or else brings it to another.
func (e *streamEncoder) general(size int, o stream.Operand, other asm.GPR) asm.GPR {
	switch o.Kind {
	case stream.InRegister:
		return gpr(o.Register)
	case stream.InMemory:
		e.access(asm.Loads[size], uint8(other), o)
	default:
		e.asm.Set(other, int(uint64(o.Offset)<<(64-8*size)>>(64-8*size)))
	}
	return other
}

// vector does the same for a vector.
func (e *streamEncoder) vector(o stream.Operand, other uint8) uint8 {
	if o.Kind == stream.InRegister {
		return spareVectors + uint8(o.Register)
	}
	e.access(asm.Loads[vectorBytes], other, o)
	return other
}

var arithmetic = map[stream.Op]asm.Arithmetic{
	stream.OpAdd: asm.Plus, stream.OpSub: asm.Minus, stream.OpMul: asm.Times, stream.OpMulHigh: asm.MulHigh,
	stream.OpAnd: asm.BitAnd, stream.OpOr: asm.BitOr, stream.OpXor: asm.BitXor, stream.OpMin: asm.Lower,
	stream.OpShl: asm.ShiftLeft, stream.OpShr: asm.ShiftRight, stream.OpRotL: asm.RotateRight,
}

func (e *streamEncoder) Emit(in stream.Inst) {
	switch {
	case in.Op == stream.OpPrefetch:
		e.access(asm.Prefetch, 0, in.A)
	case in.Size == vectorBytes:
		e.emitVector(in)
	case in.Dst.Kind == stream.InMemory:
		e.access(asm.Stores[in.Size], uint8(e.general(in.Size, in.A, spareOperand)), in.Dst)
	case in.Op == stream.OpExtract:
		e.asm.Extract(gpr(in.Dst.Register), e.vector(in.A, 0), 8, in.Imm)
	case in.Op == stream.OpMove && in.A.Kind != stream.InRegister:
		e.general(in.Size, in.A, gpr(in.Dst.Register))
	case in.Op == stream.OpMove:
		e.asm.Compute(asm.BitOr, in.Size, gpr(in.Dst.Register), asm.Zero, gpr(in.A.Register))
	default:
		if in.Op == stream.OpRotL {
			in.Imm = 8*in.Size - in.Imm
		}
		a := e.general(in.Size, in.A, spareOperand)
		if in.B.Kind == stream.Absent {
			e.asm.Compute(arithmetic[in.Op], in.Size, gpr(in.Dst.Register), a, e.asm.Set(asm.Spare, in.Imm))
			return
		}
		b := e.general(in.Size, in.B, spareOperand)
		if in.Op == stream.OpMin {
			e.asm.Compute(asm.Compare, in.Size, asm.Zero, a, b)
		}
		e.asm.Compute(arithmetic[in.Op], in.Size, gpr(in.Dst.Register), a, b)
	}
}
