package asm

import "encoding/binary"

// An Assembler appends instructions to its code.
type Assembler struct{ Code []byte }

func (a *Assembler) put(word uint32) { a.Code = binary.LittleEndian.AppendUint32(a.Code, word) }

// fields places the registers that most instructions have.
func fields[R uint8 | GPR](d, n, m R) uint32 { return uint32(d) | uint32(n)<<5 | uint32(m)<<16 }

// An Inst is a NEON instruction. The sources that its form lacks are 0.
type Inst struct {
	Op           Op
	Imm          uint8
	Dst, A, B, C uint8
}

// Emit appends a NEON instruction.
func (a *Assembler) Emit(in Inst) {
	info, imm := in.Op.Info(), uint32(in.Imm)
	switch {
	case in.Op == AeseMc:
		a.Emit(Inst{Op: Aese, Dst: in.Dst, A: in.A})
		a.Emit(Inst{Op: Aesmc, Dst: in.Dst, A: in.Dst})
		return
	case in.Op == Move:
		in.B = in.A
	case info.Has(Table):
		in.A, in.B, imm = FirstTable+4*in.Imm, in.A, 0
	case info.Has(Sized):
		imm <<= 22
	case info.Has(Shift):
		imm <<= 16
	case in.Op == Ext:
		imm <<= 11
	case in.Op == Xar:
		imm <<= 10
	}
	a.put(info.bits | imm | fields(in.Dst, in.A, in.B) | uint32(in.C)<<10)
}
