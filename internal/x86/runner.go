package x86

import (
	"unsafe"

	"adit/internal/ir/interp"
	"adit/internal/x86/execmem"
)

// RowLanes is the most nonces that one Run takes. Fewer would not pay for fetching each segment's code, and more
// would push the values between segments out of the cache.
const RowLanes = 512

// A Row is one input or output of each nonce.
type Row = [RowLanes]uint32

// A Runner is the memory that one thread runs a program in.
type Runner struct {
	program *Program
	job     *interp.Machine
	pool    []byte
	scratch *Scratch
}

// A Scratch is memory that holds nothing between runs. The runners of one thread share one, so that it stays in
// the cache. Its zero value is ready for use.
type Scratch struct{ memory []byte }

// NewRunner makes a runner, which needs a job before it can run.
func (p *Program) NewRunner(scratch *Scratch) *Runner {
	// The frame's biased base has to point into the memory even if the frame is empty.
	if size := p.frameSize + max(p.rowsSize, frameBias*cacheLine) + 1; size > len(scratch.memory) {
		scratch.memory = aligned(size)
	}
	r := &Runner{p, p.job.NewMachine(), aligned(len(p.pool.data) + 1), scratch}
	copy(r.pool, p.pool.data)
	return r
}

func aligned(size int) []byte {
	memory := make([]byte, size+cacheLine)
	return memory[-uintptr(unsafe.Pointer(&memory[0]))%cacheLine:][:size]
}

// SetJob takes the graph's uniform inputs, and does the work that depends on nothing else.
func (r *Runner) SetJob(inputs []uint64) {
	for i, x := range inputs {
		r.job.Input(i)[0] = x
	}
	r.job.Run()
	for _, h := range r.program.pool.holes {
		r.pool[h.offset] = byte(r.job.Output(int(h.job - 1))[h.byte/8] >> (h.byte % 8 * 8))
	}
}

// Run computes the graph's outputs from its per-nonce inputs, for at least the first lanes of each row. The rows of
// in and out must not overlap.
func (r *Runner) Run(in, out []Row, lanes int) {
	args := r.args(in, out, lanes)
	for i := range r.program.entryPoints {
		r.call(&r.program.entryPoints[i], &args)
	}
}

func (r *Runner) args(in, out []Row, lanes int) execmem.Args {
	p, memory := r.program, r.scratch.memory
	if len(in) != p.inputs || len(out) != p.outputs || lanes > RowLanes {
		panic("x86: the rows do not match the program")
	}
	// Each segment rounds the count up to its own registers. Only whole registers of words have the same nonces in all.
	words := p.features.vector() / 4
	return execmem.Args{
		DI: unsafe.Pointer(&memory[p.frameSize]), SI: unsafe.Pointer(&memory[frameBias*p.features.vector()]),
		R8: unsafe.Pointer(unsafe.SliceData(in)), R9: unsafe.Pointer(unsafe.SliceData(out)), R15: (lanes + words - 1) / words * words,
	}
}

func (r *Runner) call(entry *entryPoint, args *execmem.Args) {
	part := *args
	part.DX = unsafe.Pointer(&r.pool[entry.pool])
	for ; part.CX < args.R15; part.CX += entry.lanes {
		part.R15 = min(part.CX+entry.lanes, args.R15)
		entry.mapping.Call(entry.code, &part)
	}
}
