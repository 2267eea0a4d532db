package asm

import (
	"encoding/binary"
	"math/bits"
)

// A GPR is a general register.
type GPR uint8

// The general registers that generated code may change. Go keeps its stack in 4 and 5 and its goroutine in 14.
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

func (a *Assembler) rex(reg GPR, x, b uint8) { a.put(0x48 | uint8(reg>>3)<<2 | x<<1 | b) }

// Lea sets dst to an address.
func (a *Assembler) Lea(dst GPR, m Mem) { a.fromMemory(0x8d, dst, m) }

// Load sets dst to a 64-bit number in memory.
func (a *Assembler) Load(dst GPR, m Mem) { a.fromMemory(0x8b, dst, m) }

// LoadSigned sets dst to a signed 32-bit number in memory.
func (a *Assembler) LoadSigned(dst GPR, m Mem) { a.fromMemory(0x63, dst, m) }

// LoadUnsigned sets dst to an unsigned 32-bit number in memory.
func (a *Assembler) LoadUnsigned(dst GPR, m Mem) {
	const wideBit = 8
	prefix := len(a.Code)
	a.Load(dst, m)
	a.Code[prefix] &^= wideBit
}

func (a *Assembler) fromMemory(opcode uint8, dst GPR, m Mem) {
	x, b := m.extensions()
	a.rex(dst, x, b)
	a.put(opcode)
	a.memory(uint8(dst), m, 1)
}

// Multiply multiplies a register by a number.
func (a *Assembler) Multiply(r GPR, x int32) { a.immediate(0x69, r, r, x) }

// Set sets dst to a number.
func (a *Assembler) Set(dst GPR, x int32) { a.immediate(0xc7, 0, dst, x) }

// Compare compares a register with a number.
func (a *Assembler) Compare(r GPR, x int32) { a.immediate(0x81, 7, r, x) }

func (a *Assembler) immediate(opcode uint8, reg, rm GPR, x int32) {
	a.registers(opcode, reg, rm)
	a.put32(x)
}

// CompareRegisters compares x with y.
func (a *Assembler) CompareRegisters(x, y GPR) { a.registers(0x39, y, x) }

// Exchange swaps two registers.
func (a *Assembler) Exchange(x, y GPR) { a.registers(0x87, x, y) }

func (a *Assembler) registers(opcode uint8, x, y GPR) {
	a.rex(x, 0, uint8(y>>3))
	a.put(opcode)
	a.direct(uint8(x), uint8(y))
}

// JumpBackIfLess jumps to an earlier offset in the code if the last comparison found its first operand less.
func (a *Assembler) JumpBackIfLess(target int) {
	a.put(0x0f, 0x8c)
	a.put32(int32(target - len(a.Code) - 4))
}

// Return clears the upper parts of the vector registers, which would slow Go's SSE code down, and returns.
func (a *Assembler) Return() { a.put(0xc5, 0xf8, 0x77, 0xc3) }
