package x86

import (
	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/vector/stream"
	"adit/internal/compiler/x86/asm"
)

// CompileStreams is Compile for package stream. Its error may also be stream.ErrUnsupported.
func CompileStreams(f *ir.Func, features Features, o stream.Options) (vector.Program, error) {
	if f.Has(ir.OpAESRound) && !features.Has(VAES) {
		features &^= AVX512 // AES-NI cannot name the upper 16 registers
	}
	return stream.Compile(f, features.streamTarget(), o)
}

// streamRegisters are the general registers that hold values. The call stub's caller restores R14.
var streamRegisters = []asm.GPR{asm.AX, asm.CX, asm.BX, asm.SI, asm.R8, asm.R9, asm.R10, asm.R11, asm.R12, asm.R13, asm.R14, asm.R15}

// spareGeneral is a temporary within one instruction, as is vector 0.
const (
	spareGeneral = asm.DX
	spareVector  = 0
)

func (f Features) streamTarget() *stream.Target {
	t := &stream.Target{
		Generals: len(streamRegisters), Vectors: f.vectorBytes()/2 - 1, VectorBytes: f.vectorBytes(), AESBytes: 16, Logic3: f.Has(AVX512),
		ShufflesTwo: func(picks []stream.Pick) bool { return f.Has(AVX512) || twoSourceShuffle(picks).Op != asm.None },
		NewEncoder: func(constant func([]byte) stream.Operand) stream.Encoder {
			return &streamEncoder{asm.Assembler{Vector: f.vectorBytes()}, f, constant}
		},
	}
	if f.Has(VAES) {
		t.AESBytes = t.VectorBytes
	}
	return t
}

// A streamEncoder is x86's stream.Encoder.
type streamEncoder struct {
	asm      asm.Assembler
	features Features
	constant func([]byte) stream.Operand
}

func (e *streamEncoder) Code() []byte { return e.asm.Code }
func (e *streamEncoder) Return()      { e.asm.Return() }

func (e *streamEncoder) Repeat(counter stream.Operand, every, trips, top int) {
	e.asm.ComputeNumber(asm.Add, 8, general(counter), 1)
	again := func() {
		e.asm.ComputeNumber(asm.Cmp, 8, general(counter), int32(trips))
		e.asm.JumpBackIfLess(top)
	}
	if every >= trips {
		again()
		return
	}
	e.asm.Test(general(counter), int32(every-1))
	e.asm.SkipIf(asm.Zero, again)
}

func (e *streamEncoder) IfBelow(counter stream.Operand, trips int, emit func()) {
	e.asm.ComputeNumber(asm.Cmp, 8, general(counter), int32(trips))
	e.asm.SkipIf(asm.NotLess, emit)
}

func gpr(r stream.Register) asm.GPR {
	if r == stream.Base {
		return rowsBase
	}
	return streamRegisters[r]
}

func memory(o stream.Operand) asm.Mem {
	m := asm.Mem{Base: gpr(o.Register), Offset: o.Offset}
	if o.Index != stream.NoRegister {
		m.Index, m.Scale = gpr(o.Index), 1
	}
	return m
}

func general(o stream.Operand) asm.Operand {
	if o.Kind == stream.InMemory {
		return memory(o).Operand()
	}
	return gpr(o.Register).Operand()
}

func (e *streamEncoder) Emit(in stream.Inst) {
	switch {
	case in.Op == stream.OpPrefetch:
		e.asm.Prefetch(memory(in.A))
	case in.Size >= 16:
		e.emitVector(in)
	case in.Op == stream.OpMove:
		e.move(in.Size, in.Dst, in.A)
	case in.Op == stream.OpExtract && in.A.Kind == stream.InMemory:
		in.A.Offset += int32(8 * in.Imm)
		e.move(8, in.Dst, in.A)
	case in.Op == stream.OpExtract:
		e.asm.Extract(gpr(in.Dst.Register), xmm(in.A), uint8(in.Imm))
	case in.B.Kind == stream.Absent:
		e.shift(in)
	default:
		e.binary(in)
	}
}

func (e *streamEncoder) move(size int, to, from stream.Operand) {
	switch {
	case from.Kind == stream.Number:
		e.asm.MoveNumber(size, general(to), from.Offset)
	case to.Kind == stream.InMemory:
		e.asm.MoveTo(size, general(to), gpr(from.Register))
	default:
		e.asm.MoveFrom(size, gpr(to.Register), general(from))
	}
}

func (e *streamEncoder) shift(in stream.Inst) {
	dst := gpr(in.Dst.Register)
	if in.A != in.Dst && (in.Op != stream.OpRotL || in.A.Kind == stream.Number) {
		e.move(in.Size, in.Dst, in.A)
		in.A = in.Dst
	}
	switch in.Op {
	case stream.OpShl:
		e.asm.ShiftLeft(in.Size, dst, uint8(in.Imm))
	case stream.OpShr:
		e.asm.ShiftRight(in.Size, dst, uint8(in.Imm))
	default:
		e.asm.RotateRight(in.Size, dst, general(in.A), uint8(8*in.Size-in.Imm))
	}
}

var arithmetic = map[stream.Op]asm.Arithmetic{
	stream.OpAdd: asm.Add, stream.OpSub: asm.Sub, stream.OpAnd: asm.And, stream.OpOr: asm.Or, stream.OpXor: asm.Xor,
}

func (e *streamEncoder) binary(in stream.Inst) {
	dst, a, isNumber := gpr(in.Dst.Register), gpr(in.A.Register), in.B.Kind == stream.Number
	switch {
	case in.Op == stream.OpMulHigh:
		e.asm.MoveFrom(8, asm.DX, a.Operand())
		e.asm.ProductHigh(dst, general(in.B))
		return
	case in.Op == stream.OpMul && isNumber:
		e.asm.ProductNumber(in.Size, dst, a.Operand(), in.B.Offset)
		return
	case in.Op == stream.OpAdd && in.Size == 8 && dst != a && in.B.Kind == stream.InRegister:
		e.asm.Lea(dst, asm.Mem{Base: a, Index: gpr(in.B.Register), Scale: 1})
		return
	}
	result := dst
	if dst != a && !isNumber && general(in.B).Uses(dst) {
		result = spareGeneral
	}
	if result != a {
		e.asm.MoveFrom(in.Size, result, a.Operand())
	}
	switch {
	case isNumber:
		e.asm.ComputeNumber(arithmetic[in.Op], in.Size, result.Operand(), in.B.Offset)
	case in.Op == stream.OpMul:
		e.asm.Product(in.Size, result, general(in.B))
	case in.Op == stream.OpMin:
		e.asm.Compute(asm.Cmp, in.Size, result, general(in.B))
		e.asm.MoveIfAbove(in.Size, result, general(in.B))
	default:
		e.asm.Compute(arithmetic[in.Op], in.Size, result, general(in.B))
	}
	if result != dst {
		e.asm.MoveFrom(in.Size, dst, result.Operand())
	}
}
