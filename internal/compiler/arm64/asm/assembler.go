package asm

import (
	"encoding/binary"
	"math/bits"
)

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

// A GPR is a general register. The system keeps 18 for itself, and Go those from 28 up.
type GPR uint8

// Spare is overwritten by any instruction whose constant does not fit in it.
const Spare GPR = 27

// An Access is a kind of load or store.
type Access struct {
	bits uint32
	size int
}

// The accesses. A word is 32 bits, and is extended to 64.
var (
	LoadVector     = Access{0x3dc00000, 16}
	StoreVector    = Access{0x3d800000, 16}
	LoadPointer    = Access{0xf9400000, 8}
	LoadWord       = Access{0xb9400000, 4}
	LoadSignedWord = Access{0xb9800000, 4}
)

// Reach is the part of an offset that the instruction can hold.
func (x Access) Reach(offset int) int { return offset & (0xfff * x.size) }

// Access appends a load or a store of register r, at an offset that is within its reach.
func (a *Assembler) Access(x Access, r uint8, base GPR, offset int) {
	a.put(x.bits | uint32(offset/x.size)<<10 | fields(r, uint8(base), 0))
}

// Set gives a register a value that is not negative.
func (a *Assembler) Set(d GPR, x int) {
	const movz, movk = 0xd2800000, 0xf2800000
	a.put(movz | uint32(x&0xffff)<<5 | uint32(d))
	for part := uint32(1); x>>(16*part) != 0; part++ {
		a.put(movk | part<<21 | uint32(x>>(16*part)&0xffff)<<5 | uint32(d))
	}
}

// AddNumber sets d to n plus a constant that is not negative.
func (a *Assembler) AddNumber(d, n GPR, x int) {
	const add, shifted = 0x91000000, 1 << 22
	if x >= 1<<24 {
		a.Set(Spare, x)
		a.AddScaled(d, n, Spare, 1)
		return
	}
	if x >= 1<<12 {
		a.put(add | shifted | uint32(x>>12)<<10 | fields(d, n, 0))
		n = d
	}
	if x&0xfff != 0 || n != d {
		a.put(add | uint32(x&0xfff)<<10 | fields(d, n, 0))
	}
}

// AddScaled sets d to n plus m times a positive constant.
func (a *Assembler) AddScaled(d, n, m GPR, scale int) {
	const add, madd = 0x8b000000, 0x9b000000
	if scale&(scale-1) == 0 {
		a.put(add | uint32(bits.TrailingZeros(uint(scale)))<<10 | fields(d, n, m))
		return
	}
	a.Set(Spare, scale)
	a.put(madd | uint32(n)<<10 | fields(d, m, Spare))
}

// Zero reads as 0 in LoopWhileLess.
const Zero GPR = 31

// LoopWhileLess jumps back to an offset in the code if n is less than m, as signed numbers.
func (a *Assembler) LoopWhileLess(n, m GPR, top int) {
	const compare, branchIfLess, branchUnlessLess, branch = 0xeb000000, 0x5400000b, 0x5400000a, 0x14000000
	a.put(compare | fields(Zero, n, m))
	if back := (top - len(a.Code)) / 4; back >= -1<<18 {
		a.put(branchIfLess | uint32(back)&(1<<19-1)<<5)
	} else {
		a.put(branchUnlessLess | 2<<5)
		a.put(branch | uint32(back-1)&(1<<26-1))
	}
}

// Return goes back to Go.
func (a *Assembler) Return() { a.put(0xd65f03c0) }
