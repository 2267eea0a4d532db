package scalar

import (
	"encoding/binary"

	"golang.org/x/sys/cpu"
)

var canRun, hasAES = true, cpu.ARM64.HasAES

const (
	ax       register = 0 // a temporary within one node
	di       register = 1 // the frame
	xmm0     register = 32
	xmmSpare          = xmm0 + 30 // like ax

	// Temporaries within one instruction of the machine that is imitated.
	loaded, pointer, number, work register = 16, 17, 26, xmm0 + 31

	zero register = 30 // or no destination
)

// The registers that hold values. The system keeps X18, and Go those from X28 up.
var (
	generals = []register{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 20, 21, 22, 23, 24, 25}
	vectors  = []register{32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55}
)

// field is the register's number. General ones swap in pairs, because the frame arrives in X0.
func (r register) field() int {
	if r >= xmm0 {
		return int(r - xmm0)
	}
	return int(r ^ 1)
}

// An opcode is an instruction of Arm's Architecture Reference Manual, and the way in which it takes its operands.
type opcode struct {
	form form
	bits int
	size int // of an element that it moves
}

type form uint8

const (
	combines form = iota // r = r op x
	compares
	selects // r = x, if a condition holds
	offsets
	reads
	writes
	extractsLane // of r, into x
	insertsLane
	encrypts
	counts
	sets // these three take a number
	scales
	adjusts
)

const wideBit = 1 << 31

func (o opcode) wideIf(wide bool) opcode {
	if o.bits &^= wideBit; wide {
		o.bits |= wideBit
	}
	return o
}

var (
	add      = opcode{combines, 0x8b000000, 8}
	or       = opcode{combines, 0xaa000000, 8}
	and      = opcode{combines, 0x8a000000, 8}
	sub      = opcode{combines, 0xcb000000, 8}
	xor      = opcode{combines, 0xca000000, 8}
	multiply = opcode{combines, 0x9b007c00, 8}
	compare  = opcode{compares, 0xeb000000, 8}
	test     = opcode{compares, 0x6a000000, 8}
	ifAbove  = opcode{selects, 0x1a808000, 8}
	ifSign   = opcode{selects, 0x1a804000, 8}
	load     = loads[8]

	lea, onesCount, aesRound    = opcode{form: offsets}, opcode{form: counts}, opcode{form: encrypts}
	set, multiplyBy, withNumber = opcode{form: sets}, opcode{form: scales}, opcode{form: adjusts}

	vectorXor = opcode{combines, 0x6e201c00, 16}

	// By the size of a value in bytes. Loads and extractions zero-extend.
	loads    = [...]opcode{1: {reads, 0x39400000, 1}, 4: {reads, 0xb9400000, 4}, 8: {reads, 0xf9400000, 8}, 16: {reads, 0x3dc00000, 16}}
	stores   = [...]opcode{1: {writes, 0x39000000, 1}, 4: {writes, 0xb9000000, 4}, 8: {writes, 0xf9000000, 8}, 16: {writes, 0x3d800000, 16}}
	extracts = [...]opcode{1: {extractsLane, 0x0e003c00, 1}, 4: {extractsLane, 0x0e003c00, 4}, 8: {extractsLane, 0x4e003c00, 8}}
	inserts  = [...]opcode{1: {insertsLane, 0x4e001c00, 1}, 4: {insertsLane, 0x4e001c00, 4}, 8: {insertsLane, 0x4e001c00, 8}}
)

// What withNumber and shift do; then the conditions HS and PL.
const (
	digitAdd, digitSub, digitCompare   register = 0, 1, 2
	digitRotate, digitLeft, digitRight register = 0, 1, 2
	notBelow, notSign                  byte     = 2, 5
)

const (
	movz, movn, movk           = 0xd2800000, 0x92800000, 0xf2800000
	ubfm, bfm, extr, rorv, clz = 0x53000000, 0x33000000, 0x13800000, 0x1ac02c00, 0x5ac01000
	orrVectors, aese, aesmc    = 0x4ea01c00, 0x4e284800, 0x4e286800
	cnt, addv                  = 0x4e205800, 0x4e31b800
	branch, branchIf, ret      = 0x14000000, 0x54000000, 0xd65f03c0
)

func (a *assembler) put2(bits int, d, n register)    { a.put32(bits | n.field()<<5 | d.field()) }
func (a *assembler) put3(bits int, d, n, m register) { a.put2(bits|m.field()<<16, d, n) }

// setNumber takes one of 32 bits with a sign.
func (a *assembler) setNumber(d register, x int) register {
	if x < 0 {
		a.put32(movn | ^x&0xffff<<5 | d.field())
	} else {
		a.put32(movz | x&0xffff<<5 | d.field())
	}
	if x>>16 != x>>31 {
		a.put32(movk | 1<<21 | x>>16&0xffff<<5 | d.field())
	}
	return d
}

// access emits a load or a store, whose own offset is 12 bits in units of its size.
func (a *assembler) access(o opcode, r register, x operand) {
	base, offset := x.register, int(x.offset)
	if x.scale != 0 {
		a.put3(add.bits|int(x.scale)<<10, pointer, base, ax)
		base = pointer
	}
	if offset != offset&(0xfff*o.size) {
		a.put3(add.bits, pointer, base, a.setNumber(number, offset))
		base, offset = pointer, 0
	}
	a.put2(o.bits|offset/o.size<<10, r, base)
}

// read returns a register that holds a general operand of so many bytes.
func (a *assembler) read(x operand, size int) register {
	if !x.inMemory {
		return x.register
	}
	a.access(loads[size], loaded, x)
	return loaded
}

func (a *assembler) emit(o opcode, r register, x operand, lane ...byte) {
	switch o.form {
	case combines:
		a.put3(o.bits, r, r, a.read(x, o.size))
	case compares:
		a.put3(o.bits, zero, r, a.read(x, o.size))
	case selects:
		a.put3(o.bits, r, a.read(x, o.size), r)
	case offsets:
		a.put3(add.wideIf(false).bits, r, x.register, a.setNumber(number, int(x.offset)))
	case extractsLane:
		a.put2(o.bits|(2*int(lane[0])+1)*o.size<<16, x.register, r)
	case insertsLane:
		a.put2(o.bits|(2*int(lane[0])+1)*o.size<<16, r, a.read(x, o.size))
	case encrypts: // AESE adds its key first, so that one is zero
		a.emit(vectorXor, work, work.operand())
		a.put2(aese, work, r)
		a.put2(aesmc, work, work)
		a.put3(vectorXor.bits, r, work, x.register)
	case counts:
		a.emit(vectorXor, work, work.operand())
		a.emit(inserts[4], work, x, 0)
		a.put2(cnt, work, work)
		a.put2(addv, work, work)
		a.emit(extracts[1], work, r.operand(), 0)
	default:
		a.transfer(o, r, x)
	}
}

// transfer emits a store, a load, or a copy of a register's lowest bytes.
func (a *assembler) transfer(o opcode, r register, x operand) {
	switch {
	case x.inMemory:
		a.access(o, r, x)
	case o.size == 1:
		a.put2(ubfm|7<<10, r, x.register)
	case o.size == 16:
		a.put3(orrVectors, r, x.register, x.register)
	default:
		a.put3(or.wideIf(o.size == 8).bits, r, zero, x.register)
	}
}

func (a *assembler) emit32(o opcode, r register, x operand, immediate int) {
	result := x.register
	if x.inMemory {
		result = loaded
	}
	switch {
	case o == multiplyBy:
		a.put3(multiply.bits, r, a.read(x, 8), a.setNumber(number, immediate))
		return
	case o == set:
		a.setNumber(result, immediate)
	case r == digitCompare:
		a.put3(compare.bits, zero, a.read(x, 8), a.setNumber(number, immediate))
		return
	case r == digitSub: // sets the flags
		a.put3(compare.bits, result, a.read(x, 8), a.setNumber(number, immediate))
	default:
		a.put3(add.bits, result, a.read(x, 8), a.setNumber(number, immediate))
	}
	if x.inMemory {
		a.access(stores[8], result, x)
	}
}

// shift uses the instructions that move a field: so many bits, rotated right.
func (a *assembler) shift(digit, r register, size, by int) {
	width, whole, wide := 8*size, max(8*size, 32), size/8*(wideBit|1<<22)
	field := func(op, rotation, bits int) { a.put2(op|wide|rotation<<16|(bits-1)<<10, r, r) }
	switch {
	case by == 0:
	case digit == digitLeft:
		field(ubfm, whole-by, width-by)
	case digit == digitRight:
		field(ubfm, by, width)
	case size == 1: // takes eight bits of the byte twice over
		field(bfm, whole-8, 8)
		field(ubfm, 8-by, 16-by)
	default:
		a.put3(extr|wide|(width-by)<<10, r, r, r)
	}
}

func (a *assembler) rotateBy(dst register, b operand) {
	a.put3(sub.bits, loaded, zero, a.read(b, 8))
	a.put3(rorv, dst, dst, loaded)
}

func (a *assembler) highProduct(dst register, b operand) {
	const umulh = 0x9bc07c00
	a.put3(umulh, dst, dst, a.read(b, 8))
}

func (a *assembler) leadingZeros(dst register) { a.put2(clz, dst, dst) }

// jump branches around a plain branch, since a conditional one reaches only 1 MiB.
func (a *assembler) jump(condition byte, target int) {
	a.put32(branchIf | 2<<5 | int(condition^1))
	a.put32(branch | (target-len(a.code))/4&(1<<26-1))
}

// skipIf jumps over what the function emits.
func (a *assembler) skipIf(condition byte, emit func()) {
	from := len(a.code)
	a.put32(0)
	emit()
	binary.LittleEndian.PutUint32(a.code[from:], uint32(branchIf|(len(a.code)-from)/4<<5|int(condition)))
}

// leave returns to Go, with the offset to resume at.
func (a *assembler) leave(resume int) {
	a.emit32(set, 0, resumeSlot.operand(), resume)
	a.put32(ret)
}
