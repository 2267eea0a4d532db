package asm

import (
	"encoding/binary"
	"math/bits"
)

// A GPR is a general register. The system keeps 18 for itself, and Go those from 28 up.
type GPR uint8

// Spare is overwritten by a constant that does not fit in its instruction. Zero reads as 0 in Compute and IfLess.
const (
	Spare GPR = 27
	Zero  GPR = 31
)

// An Access is a kind of load or store.
type Access struct {
	bits uint32
	size int
}

// The accesses. Loads and Stores are by the bytes that they move, and 16 are a vector.
var (
	Loads          = [...]Access{4: {0xb9400000, 4}, 8: {0xf9400000, 8}, 16: {0x3dc00000, 16}}
	Stores         = [...]Access{4: {0xb9000000, 4}, 8: {0xf9000000, 8}, 16: {0x3d800000, 16}}
	LoadSignedWord = Access{0xb9800000, 4}
	Prefetch       = Access{0xf9800000, 8} // register 0 asks for the first cache
)

// Reach is the part of an offset that the instruction can hold.
func (x Access) Reach(offset int) int { return offset & (0xfff * x.size) }

// Access appends a load or a store of register r, at an offset that is within its reach.
func (a *Assembler) Access(x Access, r uint8, base GPR, offset int) {
	a.put(x.bits | uint32(offset/x.size)<<10 | fields(r, uint8(base), 0))
}

// An Arithmetic is an instruction on general registers.
type Arithmetic uint32

// The arithmetic. Compare sets the flags that Lower reads, and MulHigh is of 8 bytes only.
const (
	Plus        Arithmetic = 0x0b000000
	Minus       Arithmetic = 0x4b000000
	Times       Arithmetic = 0x1b007c00
	MulHigh     Arithmetic = 0x1bc07c00
	BitAnd      Arithmetic = 0x0a000000
	BitOr       Arithmetic = 0x2a000000
	BitXor      Arithmetic = 0x4a000000
	ShiftLeft   Arithmetic = 0x1ac02000
	ShiftRight  Arithmetic = 0x1ac02400
	RotateRight Arithmetic = 0x1ac02c00
	Compare     Arithmetic = 0x6b000000
	Lower       Arithmetic = 0x1a803000
)

// Compute sets d to n op m, in 4 or 8 bytes.
func (a *Assembler) Compute(op Arithmetic, size int, d, n, m GPR) {
	a.put(uint32(op) | uint32(size/8)<<31 | fields(d, n, m))
}

// Insert sets an element of 4 or 8 bytes in a vector.
func (a *Assembler) Insert(v uint8, size, element int, n GPR) {
	a.put(0x4e001c00 | fields(v, uint8(n), uint8((2*element+1)*size)))
}

// Extract reads one.
func (a *Assembler) Extract(d GPR, v uint8, size, element int) {
	a.put(0x0e003c00 | uint32(size/8)<<30 | fields(uint8(d), v, uint8((2*element+1)*size)))
}

// Set gives a register a value, and returns it.
func (a *Assembler) Set(d GPR, x int) GPR {
	const movz, movk = 0xd2800000, 0xf2800000
	a.put(movz | uint32(x&0xffff)<<5 | uint32(d))
	for part := uint32(1); uint64(x)>>(16*part) != 0; part++ {
		a.put(movk | part<<21 | uint32(x>>(16*part)&0xffff)<<5 | uint32(d))
	}
	return d
}

// AddNumber sets d to n plus a constant.
func (a *Assembler) AddNumber(d, n GPR, x int) {
	const add, subtract, shifted = 0x91000000, 1 << 30, 1 << 22
	op, magnitude := add|uint32(x>>63)&subtract, max(x, -x)
	if magnitude >= 1<<24 {
		a.Compute(Plus, 8, d, n, a.Set(Spare, x))
		return
	}
	if magnitude >= 1<<12 {
		a.put(op | shifted | uint32(magnitude>>12)<<10 | fields(d, n, 0))
		n = d
	}
	if magnitude&0xfff != 0 || n != d {
		a.put(op | uint32(magnitude&0xfff)<<10 | fields(d, n, 0))
	}
}

// AddScaled sets d to n plus m times a positive constant.
func (a *Assembler) AddScaled(d, n, m GPR, scale int) {
	if scale&(scale-1) == 0 {
		a.Compute(Plus|Arithmetic(bits.TrailingZeros(uint(scale)))<<10, 8, d, n, m)
	} else { // Times is MADD, with Zero as its addend
		a.Compute(Times^Arithmetic(Zero^n)<<10, 8, d, m, a.Set(Spare, scale))
	}
}

// IfLess runs what the function emits if n is less than m, as signed numbers.
func (a *Assembler) IfLess(n, m GPR, emit func()) {
	a.Compute(Compare, 8, Zero, n, m)
	from := len(a.Code)
	a.put(0)
	emit()
	binary.LittleEndian.PutUint32(a.Code[from:], 0x5400000a|uint32(len(a.Code)-from)/4<<5) // B.GE
}

// LoopWhileLess jumps back to an offset in the code, which may be out of a conditional branch's reach.
func (a *Assembler) LoopWhileLess(n, m GPR, top int) {
	a.IfLess(n, m, func() { a.put(0x14000000 | uint32(top-len(a.Code))/4&(1<<26-1)) })
}

// Return goes back to Go.
func (a *Assembler) Return() { a.put(0xd65f03c0) }
