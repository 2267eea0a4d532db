// Package asm encodes the x86-64 instructions that generated code is made of, as volume 2 of Intel's Software
// Developer's Manual lays them out: sections 2.3 (VEX) and 2.7 (EVEX).
package asm

import "cmp"

// An Assembler appends machine code.
type Assembler struct {
	Vector int // bytes in a register: 32 for AVX2, 64 for AVX-512
	Code   []byte
}

// An Inst is a vector instruction with its operands.
type Inst struct {
	Op        Op
	Imm       uint8
	Bytes     int   // that it works on, if not a whole register
	Dst, A, B uint8 // register numbers, as the Form names them

	InMemory  bool // Mem takes the place of the last source, or of a store's destination
	Broadcast bool // Mem holds one element
	Mem       Mem
}

// Emit appends a vector instruction.
func (a *Assembler) Emit(in Inst) {
	info := in.Op.Info()
	var reg, extra, rm uint8
	switch info.Form {
	case Unary:
		reg, rm = in.Dst, in.A
	case Shift:
		reg, extra, rm = info.encoding.digit, in.Dst, in.A
	case Binary, Tied:
		reg, extra, rm = in.Dst, in.A, in.B
	case Out:
		reg, rm = in.A, in.Dst
	}
	x, b := rm>>4, rm>>3&1
	if in.InMemory {
		x, b = in.Mem.extensions()
	}

	scale, bytes := 1, cmp.Or(in.Bytes, a.Vector)
	if info.Has(Only128) {
		bytes = 16
	}
	if bytes == 64 || info.Has(Only512) || reg|extra >= 16 || !in.InMemory && rm >= 16 {
		a.evex(info, bytes, reg, extra, x, b, in.Broadcast)
		// EVEX scales a one-byte displacement by the size of the memory operand (disp8*N).
		switch {
		case in.Broadcast || info.Has(Broadcasts):
			scale = info.Element
		case info.Has(MovesLane):
			scale = 16
		default:
			scale = bytes
		}
	} else {
		a.vex(info, bytes, reg, extra, x, b)
	}
	a.put(info.encoding.opcode)
	if in.InMemory {
		a.memory(reg, in.Mem, scale)
	} else {
		a.direct(reg, rm)
	}
	if info.Has(HasImm) {
		a.put(in.Imm)
	}
}

func (a *Assembler) vex(info *Info, bytes int, reg, extra, x, b uint8) {
	r, w := reg>>3, Bit(info.Has(wideVEX))
	last := (^extra&15)<<3 | Bit(bytes == 32)<<2 | info.encoding.prefix
	if info.encoding.table == 1 && x|b|w == 0 {
		a.put(0xc5, ^r<<7|last)
	} else {
		a.put(0xc4, ^(r<<2|x<<1|b)<<5|info.encoding.table, w<<7|last)
	}
}

func (a *Assembler) evex(info *Info, bytes int, reg, extra, x, b uint8, broadcast bool) {
	a.put(0x62,
		^(reg&8|x<<2|b<<1|reg>>4)<<4|info.encoding.table,
		Bit(info.Has(wideEVEX))<<7|(^extra&15)<<3|4|info.encoding.prefix,
		uint8(bytes/32)<<5|Bit(broadcast)<<4|(^extra>>4&1)<<3)
}

func (a *Assembler) put(code ...byte) { a.Code = append(a.Code, code...) }

// Bit is 1 if set, and 0 if not.
func Bit(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}
