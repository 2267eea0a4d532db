package vector

import (
	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector/lower"
)

// A Target describes a vector instruction set, and the processor that code is tuned for.
type Target struct {
	Lowering    lower.Target
	VectorBytes int      // in a register
	Ops         []OpInfo // indexed by Op
	Ports       int      // execution ports for vector arithmetic
	MaxLoop     int      // instructions in the largest loop that runs at full speed
	FrameBias   int      // how many bytes into the frame its base register points

	NewEmitter func(g *Graph, size int) Emitter
	// UniformBytes is how much memory an instruction reads for a uniform operand that repeats with this period.
	UniformBytes func(op Op, period int) int
	// Estimate returns the cycles that the code takes, and the cost by which candidates are compared.
	Estimate func(code []Inst) (cycles int, cost float64)
	// Variant, if set, proposes an equivalent of a block that compiled to r, or returns nil.
	Variant func(b *Block, r *Routine) *Block
}

// An Op is an opcode of the target.
type Op uint8

// The opcodes that every target has. It numbers its own after these.
const (
	OpNone Op = iota // no instruction: the value is in memory from the start
	OpMove           // a copy or a load
	OpStore
)

// OpInfo is what the scheduler and the register allocator know of an opcode.
type OpInfo struct {
	Tied       bool  // the result overwrites the first argument
	FoldsLoad  bool  // the last argument may be a memory operand
	ReadsTable bool  // and must be, since it is a uniform that is wider than a register
	Commutes   bool  // its two arguments may be swapped
	TruthTable bool  // its three arguments may be permuted, along with the truth table in its immediate
	Registers  int   // how many it can encode
	Ports      uint8 // the set of execution ports that can run it; empty for moves, loads and stores
	Latency    int32
}

// An Emitter adds the target's instructions to a graph, for elements of one size.
type Emitter interface {
	// Select emits an arithmetic, logic, S-box or AES node of f, whose arguments are already selected.
	Select(f *ir.Func, n *ir.Node, args []Ref) Ref
	Add(a, b Ref) Ref
	Sub(a, b Ref) Ref
	Mul(a, b Ref) Ref
	And(a, b Ref) Ref

	// These work on signed 16-bit numbers, whatever the element size.
	Mul16(a, b Ref) Ref
	MulHigh16(a, b Ref) Ref  // ab >> 16
	MulRound16(a, b Ref) Ref // ab / 2^15, rounded to nearest
	ShiftRight16(x Ref, by int) Ref

	// Zip interleaves the size-byte fields of two registers, within each 128-bit lane.
	Zip(a, b Ref, size int) (low, high Ref)
	// Unzip is its inverse: it packs the even or the odd fields of a and b into one register.
	Unzip(a, b Ref, size int, odd bool) Ref
	// Shuffle builds each element from the given bytes, lowest first.
	Shuffle(picks []Pick) Ref
}
