package x86

import (
	"encoding/binary"

	"adit/internal/compiler/vector/stream"
	"adit/internal/compiler/x86/asm"
)

// spare is the temporary vector as an operand.
var spare = stream.Operand{Kind: stream.InRegister, Register: spareVector - 1}

func xmm(o stream.Operand) uint8 { return uint8(o.Register + 1) }

// vectorOps are by the size of an element: 4 bytes, and more.
var vectorOps = map[stream.Op][2]asm.Op{
	stream.OpAdd: {asm.AddD, asm.AddQ}, stream.OpSub: {asm.SubD, asm.SubQ}, stream.OpMulHalves: {1: asm.MulUDQ},
	stream.OpAnd: {asm.AndD, asm.AndQ}, stream.OpOr: {asm.OrD, asm.OrQ}, stream.OpXor: {asm.XorD, asm.XorQ},
	stream.OpShl: {asm.SllD, asm.SllQ}, stream.OpShr: {asm.SrlD, asm.SrlQ}, stream.OpRotL: {asm.RolD, asm.RolQ},
	stream.OpAESRound: {1: asm.AESEnc},
}

// vector emits an instruction of so many bytes, with its one or two sources.
func (e *streamEncoder) vector(op asm.Op, size, imm int, dst stream.Operand, sources ...stream.Operand) {
	last := sources[len(sources)-1]
	in := asm.Inst{Op: op, Bytes: size, Imm: uint8(imm), Dst: xmm(dst), A: xmm(sources[0])}
	if op == asm.Store {
		in.Dst, last = 0, dst
	}
	switch {
	case last.Kind != stream.InMemory:
		in.B = xmm(last)
	case len(sources) == 1 && op != asm.Store:
		in.A, in.InMemory, in.Mem = 0, true, memory(last)
	default:
		in.InMemory, in.Mem = true, memory(last)
	}
	e.asm.Emit(in)
}

func (e *streamEncoder) emitVector(in stream.Inst) {
	op := vectorOps[in.Op][asm.Bit(in.Element > 4)]
	switch {
	case in.Op == stream.OpMove && in.Dst.Kind == stream.InMemory:
		e.vector(asm.Store, in.Size, 0, in.Dst, in.A)
	case in.Op == stream.OpMove:
		e.vector(asm.Move, in.Size, 0, in.Dst, in.A)
	case in.Op == stream.OpInsert && in.A.Kind == stream.Absent:
		e.asm.ToVector(in.Element, xmm(in.Dst), general(in.B))
	case in.Op == stream.OpInsert:
		e.asm.Insert(in.Element, xmm(in.Dst), xmm(in.A), general(in.B), uint8(in.Imm))
	case in.Op == stream.OpLogic3:
		e.overwrite(asm.TernlogD, in, in.C)
	case in.Op == stream.OpShuffle && in.B.Kind == stream.Absent:
		e.shuffleOne(in)
	case in.Op == stream.OpShuffle:
		e.shuffleTwo(in)
	case in.B.Kind == stream.Absent:
		e.shiftVector(op, in)
	default:
		e.vector(op, in.Size, 0, in.Dst, in.A, in.B)
	}
}

func (e *streamEncoder) shiftVector(op asm.Op, in stream.Inst) {
	if in.A.Kind == stream.InMemory {
		e.vector(asm.Move, in.Size, 0, in.Dst, in.A)
		in.A = in.Dst
	}
	wide := asm.Bit(in.Element > 4)
	switch {
	case in.Op == stream.OpShl && in.Imm == 1: // more ports can add than shift
		e.vector(vectorOps[stream.OpAdd][wide], in.Size, 0, in.Dst, in.A, in.A)
	case in.Op == stream.OpRotL && in.Imm == 32:
		e.vector(asm.ShufD, in.Size, 0b10_11_00_01, in.Dst, in.A)
	case in.Op != stream.OpRotL || e.features.Has(AVX512):
		e.vector(op, in.Size, in.Imm, in.Dst, in.A)
	case in.Imm%8 == 0:
		control := make([]byte, in.Size)
		for i := range control {
			control[i] = byte(i%16 - i%in.Element + (i+in.Element-in.Imm/8)%in.Element)
		}
		e.vector(asm.ShufB, in.Size, 0, in.Dst, in.A, e.constant(control))
	default:
		e.vector(vectorOps[stream.OpShr][wide], in.Size, 8*in.Element-in.Imm, spare, in.A)
		in.Op = stream.OpShl
		e.shiftVector(vectorOps[in.Op][wide], in)
		e.vector(asm.OrD, in.Size, 0, in.Dst, in.Dst, spare)
	}
}

// fitImmediate finds the immediate, of so many bits, with which word i of the result is from(immediate, i).
func fitImmediate(picks []stream.Pick, bits int, from func(imm, i int) int) (imm int, ok bool) {
	for imm := range 1 << bits {
		ok = true
		for i, pick := range picks {
			ok = ok && (pick == stream.AnyWord || int(pick) == from(imm, i))
		}
		if ok {
			return imm, true
		}
	}
	return 0, false
}

func (e *streamEncoder) shuffleOne(in stream.Inst) {
	field := func(imm, i int) int { return imm >> (i % 4 * 2) & 3 }
	if imm, ok := fitImmediate(in.Picks, 8, func(imm, i int) int { return i&^3 + field(imm, i) }); ok {
		e.vector(asm.ShufD, in.Size, imm, in.Dst, in.A)
	} else if imm, ok := fitImmediate(in.Picks, 8, func(imm, i int) int { return i&^7 + 2*field(imm, i/2) + i%2 }); ok {
		e.vector(asm.PermQ, in.Size, imm, in.Dst, in.A)
	} else {
		e.vector(asm.Move, in.Size, 0, spare, e.indices(in.Picks))
		e.vector(asm.PermD, in.Size, 0, in.Dst, spare, in.A)
	}
}

func (e *streamEncoder) indices(picks []stream.Pick) stream.Operand {
	var indices []byte
	for _, pick := range picks {
		indices = binary.LittleEndian.AppendUint32(indices, uint32(max(pick, 0)))
	}
	return e.constant(indices)
}

// A shuffleForm is an instruction of AVX2 that takes word i of its result from one of two sources of n words.
type shuffleForm struct {
	asm.Op
	bits int // of its immediate
	from func(imm, i, n int) int
}

var twoSourceShuffles = []shuffleForm{
	{asm.BlendD, 8, func(imm, i, n int) int { return imm>>i&1*n + i }},
	{asm.UnpackLQDQ, 0, func(_, i, n int) int { return i/2%2*n + i&^3 + i%2 }},
	{asm.UnpackHQDQ, 0, func(_, i, n int) int { return i/2%2*n + i&^3 + i%2 + 2 }},
	{asm.AlignR, 4, func(imm, i, n int) int {
		if imm%4 != 0 {
			return 2 * n
		}
		return (1-(i%4+imm/4)/4)*n + i&^3 + (i+imm/4)%4
	}},
	{asm.Perm2Lanes, 6, func(imm, i, n int) int {
		if n != 8 {
			return 2 * n
		}
		return imm>>(i/4*4)&3*4 + i%4
	}},
}

// twoSourceShuffle finds the instruction of AVX2 for some picks, if there is one.
func twoSourceShuffle(picks []stream.Pick) asm.Inst {
	for _, form := range twoSourceShuffles {
		if imm, ok := fitImmediate(picks, form.bits, func(imm, i int) int { return form.from(imm, i, len(picks)) }); ok {
			return asm.Inst{Op: form.Op, Imm: uint8(imm)}
		}
	}
	return asm.Inst{}
}

func (e *streamEncoder) shuffleTwo(in stream.Inst) {
	if short := twoSourceShuffle(in.Picks); short.Op != asm.None && (!e.features.Has(AVX512) || !short.Op.Info().Has(asm.OnlyVEX)) {
		e.vector(short.Op, in.Size, int(short.Imm), in.Dst, in.A, in.B)
		return
	}
	e.overwrite(asm.PermI2D, in, e.indices(in.Picks))
}

// overwrite emits an instruction whose result replaces a source that comes before A and B.
func (e *streamEncoder) overwrite(op asm.Op, in stream.Inst, first stream.Operand) {
	result := in.Dst
	if first != in.Dst && (in.A == in.Dst || in.B == in.Dst) {
		result = spare
	}
	if first != result {
		e.vector(asm.Move, in.Size, 0, result, first)
	}
	e.vector(op, in.Size, in.Imm, result, in.A, in.B)
	if result != in.Dst {
		e.vector(asm.Move, in.Size, 0, in.Dst, result)
	}
}
