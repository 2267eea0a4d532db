package scalar

import "encoding/binary"

// Code is written for a machine like x86: each instruction has a register, which takes the result, and an operand that
// may be in memory. encode.go encodes it for x86-64, and encode_arm64.go for ARM64.

// A register is a general one, or from xmm0 up a vector one.
type register uint8

// An operand is a register, or the memory at that register plus an offset.
type operand struct {
	register register
	inMemory bool
	offset   int32
	scale    uint8 // if not 0, ax times 1<<scale is added to the address
}

func (r register) operand() operand        { return operand{register: r} }
func (r register) plus(offset int) operand { return operand{r, true, int32(offset), 0} }
func (s slot) operand() operand            { return di.plus(int(s)) }

// indexed is word ax of the table that starts at s.
func (s slot) indexed() operand { return operand{di, true, int32(s), 3} }

type assembler struct{ code []byte }

func (a *assembler) put32(x int) { a.code = binary.LittleEndian.AppendUint32(a.code, uint32(x)) }

// wholeSize is how many bytes of a slot a register takes.
func (r register) wholeSize() int {
	if r >= xmm0 {
		return 16
	}
	return 8
}

func (a *assembler) move(to register, from operand) {
	if from != to.operand() {
		a.emit(loads[to.wholeSize()], to, from)
	}
}

func (a *assembler) save(to slot, from register) {
	a.emit(stores[from.wholeSize()], from, to.operand())
}
