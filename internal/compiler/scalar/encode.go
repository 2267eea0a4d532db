//go:build !arm64

package scalar

import (
	"encoding/binary"
	"runtime"

	"golang.org/x/sys/cpu"
)

var canRun, hasAES = runtime.GOARCH == "amd64" && cpu.X86.HasSSE41 && cpu.X86.HasPOPCNT, cpu.X86.HasAES

const (
	ax       register = 0 // a temporary within one node
	cx       register = 1
	dx       register = 2
	di       register = 7 // the frame
	xmm0     register = 16
	xmmSpare          = xmm0 + 14 // like ax
)

// The registers that hold values. Go keeps its stack in 4 and 5, its goroutine in 14 and zero in the last vector.
var (
	generals = []register{1, 2, 3, 6, 8, 9, 10, 11, 12, 13, 15}
	vectors  = []register{16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29}
)

// An opcode is as volume 2 of Intel's Software Developer's Manual gives it. The second operand may be in memory.
type opcode struct {
	prefix byte
	bytes  string
	wide   bool
}

func (o opcode) wideIf(wide bool) opcode { return opcode{o.prefix, o.bytes, wide} }

var (
	add      = opcode{0, "\x03", true}
	or       = opcode{0, "\x0b", true}
	and      = opcode{0, "\x23", true}
	sub      = opcode{0, "\x2b", true}
	xor      = opcode{0, "\x33", true}
	compare  = opcode{0, "\x3b", true}
	multiply = opcode{0, "\x0f\xaf", true}
	test     = opcode{0, "\x85", false}
	store    = opcode{0, "\x89", true}
	load     = opcode{0, "\x8b", true}
	lea      = opcode{0, "\x8d", false}
	ifAbove  = opcode{0, "\x0f\x47", false} // CMOVA
	ifSign   = opcode{0, "\x0f\x48", false} // CMOVS

	exchange    = opcode{0, "\x87", true}
	wideProduct = opcode{0, "\xf7", true} // MUL
	shiftByCX   = opcode{0, "\xd3", false}
	highestBit  = opcode{0, "\x0f\xbd", true} // BSR
	onesCount   = opcode{0xf3, "\x0f\xb8", false}

	multiplyBy = opcode{0, "\x69", true} // these three take a 32-bit immediate
	withNumber = opcode{0, "\x81", true}
	set        = opcode{0, "\xc7", true}

	vectorXor = opcode{0x66, "\x0f\xef", false}
	aesRound  = opcode{0x66, "\x0f\x38\xdc", false}

	// By the size of a value in bytes. Loads and extractions zero-extend.
	loads    = [...]opcode{1: {0, "\x0f\xb6", false}, 4: load.wideIf(false), 8: load, 16: {0xf3, "\x0f\x6f", false}}
	stores   = [...]opcode{1: {0, "\x88", false}, 4: store.wideIf(false), 8: store, 16: {0xf3, "\x0f\x7f", false}}
	shifts   = [...]opcode{1: {0, "\xc0", false}, 4: {0, "\xc1", false}, 8: {0, "\xc1", true}}
	extracts = [...]opcode{1: {0x66, "\x0f\x3a\x14", false}, 4: {0x66, "\x0f\x3a\x16", false}, 8: {0x66, "\x0f\x3a\x16", true}}
	inserts  = [...]opcode{1: {0x66, "\x0f\x3a\x20", false}, 4: {0x66, "\x0f\x3a\x22", false}, 8: {0x66, "\x0f\x3a\x22", true}}
)

// Opcode extensions (/digit) for withNumber, shifts and wideProduct; then the opcodes of JAE, JNS and RET.
const (
	digitAdd, digitSub, digitCompare   register = 0, 5, 7
	digitRotate, digitLeft, digitRight register = 0, 4, 5
	digitMultiply                      register = 4
	notBelow, notSign, returnToGo      byte     = 0x83, 0x89, 0xc3
)

// emit always writes a REX prefix, which makes every register's low byte addressable.
func (a *assembler) emit(o opcode, r register, x operand, immediate ...byte) {
	if o.prefix != 0 {
		a.code = append(a.code, o.prefix)
	}
	rex := 0x40 | byte(r&8>>1|x.register&8>>3)
	if o.wide {
		rex |= 8
	}
	a.code = append(append(a.code, rex), o.bytes...)

	const hasSIB, noIndex = 4, 4
	reg, base := byte(r&7<<3), byte(x.register&7)
	switch {
	case !x.inMemory:
		a.code = append(a.code, 0xc0|reg|base)
	case x.scale != 0:
		a.code = append(a.code, 0x80|reg|hasSIB, x.scale<<6|byte(ax)<<3|base)
	case base == hasSIB:
		a.code = append(a.code, 0x80|reg|hasSIB, noIndex<<3|base)
	default:
		a.code = append(a.code, 0x80|reg|base)
	}
	if x.inMemory {
		a.put32(int(x.offset))
	}
	a.code = append(a.code, immediate...)
}

func (a *assembler) emit32(o opcode, r register, x operand, immediate int) {
	a.emit(o, r, x)
	a.put32(immediate)
}

func (a *assembler) shift(digit, r register, size, by int) {
	if by != 0 {
		a.emit(shifts[size], digit, r.operand(), byte(by))
	}
}

// rotateBy needs the count in cx, which is swapped with ax meanwhile.
func (a *assembler) rotateBy(dst register, b operand) {
	a.move(ax, b)
	a.emit(exchange, ax, cx.operand())
	rotated := dst
	if dst == cx {
		rotated = ax
	}
	a.emit(shiftByCX, digitRotate, rotated.operand())
	a.emit(exchange, ax, cx.operand())
}

// leadingZeros is 32 less the highest bit of 2x+1, which is never zero.
func (a *assembler) leadingZeros(dst register) {
	a.emit(add, dst, dst.operand())
	a.emit32(withNumber, digitAdd, dst.operand(), 1)
	a.emit(highestBit, ax, dst.operand())
	a.emit32(set, 0, dst.operand(), 32)
	a.emit(sub, dst, ax.operand())
}

func (a *assembler) jump(condition byte, target int) {
	a.code = append(a.code, 0x0f, condition)
	a.put32(target - len(a.code) - 4)
}

// skipIf jumps over what the function emits.
func (a *assembler) skipIf(condition byte, emit func()) {
	a.jump(condition, 0)
	from := len(a.code)
	emit()
	binary.LittleEndian.PutUint32(a.code[from-4:], uint32(len(a.code)-from))
}

// leave returns to Go, with the offset to resume at.
func (a *assembler) leave(resume int) {
	a.emit32(set, 0, resumeSlot.operand(), resume)
	a.code = append(a.code, returnToGo)
}

// highProduct sets dst to the upper 64 bits of dst times b. They arrive in dx, whose value waits in dst meanwhile.
func (a *assembler) highProduct(dst register, b operand) {
	a.move(ax, b)
	a.emit(exchange, dst, dx.operand())
	a.emit(wideProduct, digitMultiply, dx.operand())
	a.emit(exchange, dst, dx.operand())
}
