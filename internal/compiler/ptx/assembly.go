package ptx

import (
	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// An Assembly is a hand-written kernel, for work other than hashing each nonce. It may embed one compiled graph. Its
// parameter is an Arguments, like any kernel's.
type Assembly struct{ *kernelWriter }

// NewAssembly starts a kernel with the given block size and dynamic shared memory.
func NewAssembly(t Target, threads, sharedBytes int) *Assembly {
	return &Assembly{newKernelWriter(&Kernel{Threads: threads, SharedBytes: sharedBytes, Lanes: 1, job: &ir.Func{}}, t)}
}

// Shared is the address of the block's shared memory.
func (a *Assembly) Shared() Operand { return a.Op("mov.u32", "tables") }

// Compute writes a graph of plain arithmetic, with no table or scratch, and returns the words of its outputs. The inputs
// are those that are per nonce; a Binder takes the others from the header.
func (a *Assembly) Compute(f *ir.Func, inputs ...Operand) []Operand {
	job, body := opt.Partition((&lowering{Target: a.target}).lower(f))
	a.kernel.job = job
	return a.writeGraph(body, func(word int) Operand { return inputs[word] }, nil)
}

// Kernel ends the assembly, and caps its registers so that residentBlocks blocks fit on an SM.
func (a *Assembly) Kernel(residentBlocks int) *Kernel {
	a.finish(minBlocksDirective(residentBlocks))
	return a.kernel
}
