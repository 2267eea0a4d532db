package asm

import "encoding/binary"

// An Operand is a general register, or else memory.
type Operand struct {
	Register GPR
	InMemory bool
	Mem      Mem
}

// Operand is the register as one.
func (r GPR) Operand() Operand { return Operand{Register: r} }

// Operand is the memory as one.
func (m Mem) Operand() Operand { return Operand{InMemory: true, Mem: m} }

// Uses reports whether the operand is the register, or has it in its address.
func (o Operand) Uses(r GPR) bool {
	if o.InMemory {
		return o.Mem.Base == r || o.Mem.Scale != 0 && o.Mem.Index == r
	}
	return o.Register == r
}

func (o Operand) extensions() (x, b uint8) {
	if o.InMemory {
		return o.Mem.extensions()
	}
	return 0, uint8(o.Register >> 3)
}

func (a *Assembler) operand(reg uint8, rm Operand, scale int) {
	if rm.InMemory {
		a.memory(reg, rm.Mem, scale)
	} else {
		a.direct(reg, uint8(rm.Register))
	}
}

// general appends an instruction on 4 or 8 bytes, as are all that take a size.
func (a *Assembler) general(size int, reg GPR, rm Operand, opcode ...uint8) {
	x, b := rm.extensions()
	if rex := Bit(size == 8)<<3 | uint8(reg>>3)<<2 | x<<1 | b; rex != 0 {
		a.put(0x40 | rex)
	}
	a.put(opcode...)
	a.operand(uint8(reg), rm, 1)
}

// An Arithmetic instruction is named by its /digit.
type Arithmetic uint8

// Those that take a register or a number.
const (
	Add Arithmetic = 0
	Or  Arithmetic = 1
	And Arithmetic = 4
	Sub Arithmetic = 5
	Xor Arithmetic = 6
	Cmp Arithmetic = 7
)

// Compute sets dst to dst op src.
func (a *Assembler) Compute(op Arithmetic, size int, dst GPR, src Operand) {
	a.general(size, dst, src, uint8(op)<<3|3)
}

// ComputeNumber sets dst to dst op x.
func (a *Assembler) ComputeNumber(op Arithmetic, size int, dst Operand, x int32) {
	if x == int32(int8(x)) {
		a.general(size, GPR(op), dst, 0x83)
		a.put(uint8(x))
		return
	}
	a.general(size, GPR(op), dst, 0x81)
	a.put32(x)
}

// Test compares the low 32 bits of an operand, and x, with zero.
func (a *Assembler) Test(o Operand, x int32) {
	a.general(4, 0, o, 0xf7)
	a.put32(x)
}

// MoveFrom copies an operand to a register.
func (a *Assembler) MoveFrom(size int, dst GPR, src Operand) { a.general(size, dst, src, 0x8b) }

// MoveIfAbove does so if the last comparison found its first operand greater, without signs.
func (a *Assembler) MoveIfAbove(size int, dst GPR, src Operand) {
	a.general(size, dst, src, 0x0f, 0x47)
}

// MoveTo copies a register to an operand.
func (a *Assembler) MoveTo(size int, dst Operand, src GPR) { a.general(size, src, dst, 0x89) }

// MoveNumber sets an operand.
func (a *Assembler) MoveNumber(size int, dst Operand, x int32) {
	a.general(size, 0, dst, 0xc7)
	a.put32(x)
}

// Product multiplies dst by src.
func (a *Assembler) Product(size int, dst GPR, src Operand) { a.general(size, dst, src, 0x0f, 0xaf) }

// ProductNumber sets dst to src times x.
func (a *Assembler) ProductNumber(size int, dst GPR, src Operand, x int32) {
	a.general(size, dst, src, 0x69)
	a.put32(x)
}

// ShiftLeft shifts a register by 2 bits or more.
func (a *Assembler) ShiftLeft(size int, r GPR, by uint8) { a.shift(4, size, r, by) }

// ShiftRight does so too, and brings in zeros.
func (a *Assembler) ShiftRight(size int, r GPR, by uint8) { a.shift(5, size, r, by) }

func (a *Assembler) shift(digit GPR, size int, r GPR, by uint8) {
	a.general(size, digit, r.Operand(), 0xc1)
	a.put(by)
}

// Prefetch asks for the cache line at an address.
func (a *Assembler) Prefetch(m Mem) { a.general(4, 1, m.Operand(), 0x0f, 0x18) }

// RotateRight is RORX, of BMI2.
func (a *Assembler) RotateRight(size int, dst GPR, src Operand, by uint8) {
	a.mixed(encoding{prefixF2, 3, 0xf0, 0}, size, uint8(dst), 0, src)
	a.put(by)
}

// ProductHigh is MULX, of BMI2. It sets dst to the upper 64 bits of DX times src.
func (a *Assembler) ProductHigh(dst GPR, src Operand) {
	a.mixed(encoding{prefixF2, 2, 0xf6, 0}, 8, uint8(dst), uint8(dst), src)
}

// ToVector sets a vector to 4 or 8 bytes and then zeros.
func (a *Assembler) ToVector(size int, dst uint8, src Operand) {
	a.mixed(in0F(0x6e), size, dst, 0, src)
}

// Insert sets the vector dst to the first 16 bytes of another, with one element replaced.
func (a *Assembler) Insert(size int, dst, vector uint8, src Operand, element uint8) {
	a.mixed(in3A(0x22), size, dst, vector, src)
	a.put(element)
}

// Extract copies one of a vector's first two 64-bit elements.
func (a *Assembler) Extract(dst GPR, vector, element uint8) {
	if element == 0 {
		a.mixed(in0F(0x7e), 8, vector, 0, dst.Operand())
		return
	}
	a.mixed(in3A(0x16), 8, vector, 0, dst.Operand())
	a.put(element)
}

// mixed appends an instruction with a vector prefix and a general operand.
func (a *Assembler) mixed(e encoding, size int, reg, extra uint8, rm Operand) {
	info, scale := &Info{Traits: wide * Trait(Bit(size == 8)), encoding: e}, 1
	x, b := rm.extensions()
	if reg|extra >= 16 {
		a.evex(info, 16, reg, extra, x, b, false)
		scale = size
	} else {
		a.vex(info, 16, reg, extra, x, b)
	}
	a.put(e.opcode)
	a.operand(reg, rm, scale)
}

// A Condition is one on the last comparison or test.
type Condition uint8

// The conditions.
const (
	Zero    Condition = 0x84
	Less    Condition = 0x8c
	NotLess Condition = 0x8d
)

// SkipIf jumps over what the function emits.
func (a *Assembler) SkipIf(c Condition, emit func()) {
	a.jump(c, 0)
	from := len(a.Code)
	emit()
	binary.LittleEndian.PutUint32(a.Code[from-4:], uint32(len(a.Code)-from))
}

func (a *Assembler) jump(c Condition, target int) {
	a.put(0x0f, uint8(c))
	a.put32(int32(target - len(a.Code) - 4))
}
