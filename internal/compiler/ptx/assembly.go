package ptx

import (
	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// An Operand is a register, a number or an address, as PTX spells it.
type Operand = operand

// Number spells a number that is not negative.
func Number(n int) Operand { return number(n) }

// At is the address base+offset.
func At(base Operand, offset int) Operand { return at(base, offset) }

// An Assembly is a kernel that is written an instruction at a time, for work that is not a hash of each nonce. It may
// hold one compiled graph. Its parameter is an Arguments, like any kernel's.
type Assembly struct{ f *frame }

// NewAssembly starts a kernel whose blocks have so many threads and so much shared memory.
func NewAssembly(t Target, threads, sharedBytes int) *Assembly {
	return &Assembly{newFrame(&Kernel{Threads: threads, SharedBytes: sharedBytes, Lanes: 1, job: &ir.Func{}}, t)}
}

// Do writes an instruction.
func (a *Assembly) Do(name string, operands ...Operand) { a.f.do(name, operands...) }

// DoIf writes an instruction for the threads in which x and y compare as unsigned numbers.
func (a *Assembly) DoIf(x Operand, comparison string, y Operand, name string, operands ...Operand) {
	a.f.do("@"+string(a.f.into(a.f.predicate(), "setp."+comparison+".u32", x, y))+" "+name, operands...)
}

// Op writes an instruction whose result is a new 32-bit register.
func (a *Assembly) Op(name string, operands ...Operand) Operand { return a.f.op(name, operands...) }

// Wide writes an instruction whose result is a new 64-bit register.
func (a *Assembly) Wide(name string, operands ...Operand) Operand { return a.f.wide(name, operands...) }

// LoadWords reads one, two or four words from a state space.
func (a *Assembly) LoadWords(space string, n int, address Operand) []Operand {
	return a.f.loadWords(space, n, address)
}

// StoreWords writes one, two or four words to a state space.
func (a *Assembly) StoreWords(space string, address Operand, words []Operand) {
	a.f.storeWords(space, address, words)
}

// Label makes a label, which Mark places.
func (a *Assembly) Label() Operand { return a.f.label() }

// Mark places a label.
func (a *Assembly) Mark(label Operand) { a.f.mark(label) }

// Loop writes a body that runs for index, index+step and so on below end, at least once. It is not unrolled.
func (a *Assembly) Loop(index, step, end Operand, body func()) { a.f.loop(index, step, end, body) }

// Shuffle is the value that x has in another lane. The whole warp must reach it.
func (a *Assembly) Shuffle(x, lane Operand) Operand { return a.f.shuffle(x, lane) }

// Shared is the address of the block's shared memory.
func (a *Assembly) Shared() Operand { return a.f.op("mov.u32", "tables") }

// Argument is the address of the field of Arguments that has this offset.
func Argument(offset uintptr) Operand { return parameter(offset) }

// Compute writes a graph of plain arithmetic, with no table or scratch, and returns the words of its outputs. The inputs
// are those that are per nonce; a Binder takes the others from the header.
func (a *Assembly) Compute(f *ir.Func, inputs ...Operand) []Operand {
	job, body := opt.Partition((&lowering{Target: a.f.target}).lower(f))
	a.f.kernel.job = job
	return a.f.writeGraph(body, func(word int) operand { return inputs[word] }, nil)
}

// Kernel ends the assembly. It gets few enough registers for so many blocks to share a multiprocessor.
func (a *Assembly) Kernel(residentBlocks int) *Kernel {
	a.f.finish(registersToShare(residentBlocks))
	return a.f.kernel
}
