// Package stream compiles a graph that waits for its scratch memory. Where package vector gives each nonce a lane, here
// each nonce has instructions and registers of its own, a stream, so that its loads go straight to its own addresses.
// A thread interleaves several streams, and one computes while the others wait.
//
// The graph is taken as it was recorded, and the steps are:
//
//   - like operations of one nonce are packed into vectors, and the others use general registers;
//   - instructions are selected, and those that a loop does not affect move out of it;
//   - the streams are interleaved, with one copy of what is the same in all, such as counters;
//   - registers are allocated, and a Target encodes the result.
//
// The last two are done for several numbers of streams, among which the threads choose by timing them as they work.
package stream

// A Target describes an instruction set.
type Target struct {
	Generals, Vectors     int  // registers that values may have
	VectorBytes, AESBytes int  // in the widest vector, and the widest that takes a round of AES
	Logic3                bool // it has OpLogic3
	// ShufflesTwo reports whether the target has an OpShuffle of two vectors with these picks. It must have those
	// that move nothing to another place.
	ShufflesTwo func(picks []Pick) bool
	// NewEncoder takes a function that puts a constant in memory.
	NewEncoder func(constant func(bytes []byte) Operand) Encoder
}

// An Encoder writes machine code, whose argument execmem.Args.Memory is the register Base.
type Encoder interface {
	Code() []byte
	Emit(in Inst)
	// Repeat adds one to a 64-bit counter in memory. It then jumps to an offset in the code, unless the counter is a
	// multiple of every, a power of two, or has come to trips.
	Repeat(counter Operand, every, trips, top int)
	// IfBelow runs what the function emits if the counter is below trips.
	IfBelow(counter Operand, trips int, emit func())
	Return()
}

// An Op is what an instruction does. Most are as in package ir, on each element.
type Op uint8

// The operations.
const (
	OpMove Op = iota // a copy, a load or a store
	OpAdd
	OpSub
	OpMul       // of general registers only, as is the next
	OpMulHigh   // of 64 bits
	OpMulHalves // the product of the low halves of 64-bit elements
	OpAnd
	OpOr
	OpXor
	OpMin // of 32 bits, in general registers
	OpShl // by Imm bits, as are the next two
	OpShr
	OpRotL
	OpAESRound
	OpLogic3   // of the vectors C, A and B, in that order
	OpShuffle  // by Picks
	OpInsert   // the vector A, with the general register B as its element Imm; without A, that is element 0
	OpExtract  // element Imm of the 16-byte vector A, to a general register
	OpPrefetch // of the memory A

	// These are gone once registers are allocated.
	opBase
	opConstant
	opVariable // a word of a loop's state, or an input or an output of the graph
	opAssign   // of its argument to a variable
	opLoop
	opResult // what a variable holds after the loop that is its argument
	opLoad
	opStore
)

func (o Op) commutes() bool { return o == OpAdd || o >= OpMul && o <= OpMin }

// A Pick numbers a 32-bit word of a shuffle's source. Those of B follow those of A.
type Pick int8

// AnyWord is the pick for a word that is never read.
const AnyWord Pick = -1

// An Inst is an instruction on physical registers. Only its last source can be a number or in memory, or else the
// destination of a move. The destination may be a register that a source uses.
type Inst struct {
	Op Op
	// Size is the bytes that it works on: 4 or 8 in a general register, and 16 or more in a vector. One of 4 ignores the
	// upper half of a source, and clears that of its result. For an insertion or an extraction it is the result's.
	Size, Element int
	Imm           int
	Picks         []Pick
	Dst, A, B, C  Operand
}

// A Register is numbered from 0 among those of its kind.
type Register int8

// The general register Base points between the frame, which is below it, and the streams' scratch.
const (
	NoRegister Register = -1
	Base       Register = -2
)

// A Kind says what an operand is.
type Kind uint8

// The kinds.
const (
	Absent     Kind = iota
	InRegister      // Register
	InMemory        // at Register + Index + Offset
	Number          // Offset, extended by its sign
)

// An Operand is a source or a destination.
type Operand struct {
	Kind            Kind
	Register, Index Register
	Offset          int32
}

func inRegister(r Register) Operand { return Operand{Kind: InRegister, Register: r} }
func inFrame(offset int32) Operand  { return Operand{InMemory, Base, NoRegister, offset} }
func number(x int) Operand          { return Operand{Kind: Number, Offset: int32(x)} }

// blockBytes is the size of the narrowest vector.
const blockBytes = 16
