package asm

import (
	"encoding/binary"
	"math/bits"
)

// A GPR is a general register.
type GPR uint8

// The general registers that generated code may change. Go keeps its stack in 4 and 5.
const (
	AX  GPR = 0
	CX  GPR = 1
	DX  GPR = 2
	BX  GPR = 3
	SI  GPR = 6
	DI  GPR = 7
	R8  GPR = 8
	R9  GPR = 9
	R10 GPR = 10
	R11 GPR = 11
	R12 GPR = 12
	R13 GPR = 13
	R14 GPR = 14
	R15 GPR = 15
)

// Mem is the address Base + Index*Scale + Offset. Without a Scale it has no Index.
type Mem struct {
	Base, Index GPR
	Scale       uint8
	Offset      int32
}

// extensions returns the X and B prefix bits: bit 3 of the index and of the base.
func (m Mem) extensions() (x, b uint8) {
	return Bit(m.Scale != 0 && m.Index >= 8), uint8(m.Base >> 3)
}

func (a *Assembler) direct(reg, rm uint8) { a.put(0xc0 | reg&7<<3 | rm&7) }

// memory appends the ModRM byte, SIB byte and displacement of an address. A one-byte displacement is in units of scale.
func (a *Assembler) memory(reg uint8, m Mem, scale int) {
	const hasSIB, noIndex = 4, 4
	short := m.Offset / int32(scale)
	mode := uint8(2)
	if m.Offset == 0 && m.Base != R13 { // mode 0 with R13 encodes no base
		mode = 0
	} else if int32(int8(short))*int32(scale) == m.Offset {
		mode = 1
	}
	first, base := mode<<6|reg&7<<3, uint8(m.Base&7)
	switch {
	case m.Scale != 0:
		a.put(first|hasSIB, uint8(bits.TrailingZeros8(m.Scale))<<6|uint8(m.Index&7)<<3|base)
	case base == hasSIB:
		a.put(first|hasSIB, noIndex<<3|base)
	default:
		a.put(first | base)
	}
	switch mode {
	case 1:
		a.put(uint8(short))
	case 2:
		a.put32(m.Offset)
	}
}

func (a *Assembler) put32(x int32) { a.Code = binary.LittleEndian.AppendUint32(a.Code, uint32(x)) }

// Lea sets dst to an address.
func (a *Assembler) Lea(dst GPR, m Mem) { a.general(8, dst, m.Operand(), 0x8d) }

// Load sets dst to a 64-bit number in memory.
func (a *Assembler) Load(dst GPR, m Mem) { a.MoveFrom(8, dst, m.Operand()) }

// LoadSigned sets dst to a signed 32-bit number in memory.
func (a *Assembler) LoadSigned(dst GPR, m Mem) { a.general(8, dst, m.Operand(), 0x63) }

// LoadUnsigned sets dst to an unsigned 32-bit number in memory.
func (a *Assembler) LoadUnsigned(dst GPR, m Mem) { a.MoveFrom(4, dst, m.Operand()) }

// Multiply multiplies a register by a number.
func (a *Assembler) Multiply(r GPR, x int32) { a.ProductNumber(8, r, r.Operand(), x) }

// Set sets dst to a number.
func (a *Assembler) Set(dst GPR, x int32) { a.MoveNumber(8, dst.Operand(), x) }

// Compare compares a register with a number.
func (a *Assembler) Compare(r GPR, x int32) { a.ComputeNumber(Cmp, 8, r.Operand(), x) }

// CompareRegisters compares x with y.
func (a *Assembler) CompareRegisters(x, y GPR) { a.general(8, y, x.Operand(), 0x39) }

// Exchange swaps two registers.
func (a *Assembler) Exchange(x, y GPR) { a.general(8, x, y.Operand(), 0x87) }

// JumpBackIfLess jumps to an earlier offset in the code if the last comparison found its first operand less.
func (a *Assembler) JumpBackIfLess(target int) { a.jump(Less, target) }

// Return clears the upper parts of the vector registers, which would slow Go's SSE code down, and returns.
func (a *Assembler) Return() { a.put(0xc5, 0xf8, 0x77, 0xc3) }
