package x86

import (
	"encoding/binary"
	"runtime"
	"unsafe"

	"adit/internal/compiler/execmem"
	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
	batch "adit/internal/compiler/vector"
)

// A Runner is the memory that one thread runs a program in.
type Runner struct {
	program *Program
	job     *interp.Machine
	pool    []byte
	scratch *batch.Scratch
	dataset *ir.Dataset
}

// NewRunner makes a runner, which needs a job before it can run.
func (p *Program) NewRunner(scratch *batch.Scratch) (batch.Runner, error) {
	if err := scratch.Reserve(p.memorySize); err != nil {
		return nil, err
	}
	r := &Runner{p, p.job.NewMachine(), aligned(len(p.pool.data) + 1), scratch, nil}
	copy(r.pool, p.pool.data)
	return r, nil
}

func aligned(size int) []byte {
	memory := make([]byte, size+cacheLine)
	return memory[-uintptr(unsafe.Pointer(&memory[0]))%cacheLine:][:size]
}

// SetJob takes the graph's uniform inputs and its dataset, if it reads one, and does the work that depends on
// nothing else.
func (r *Runner) SetJob(inputs []uint64, dataset *ir.Dataset) {
	r.dataset = dataset
	for i, x := range inputs {
		r.job.Input(i)[0] = x
	}
	r.job.Run()
	for _, h := range r.program.pool.patches {
		r.pool[h.offset] = byte(r.job.Output(int(h.job - 1))[h.byte/8] >> (h.byte % 8 * 8))
	}
}

// Run computes the graph's outputs from its per-nonce inputs, for at least the first lanes of each row. The rows of
// in and out must not overlap.
func (r *Runner) Run(in, out []batch.Row, lanes int) {
	p := r.program
	if len(in) != p.inputs || len(out) != p.outputs || lanes > batch.Lanes {
		panic("x86: the rows do not match the program")
	}
	for first := 0; first < lanes; first += p.lanes {
		args := r.args(in, out, first, lanes-first)
		for i := range p.entryPoints {
			r.call(&p.entryPoints[i], &args)
		}
	}
}

// args is for the group of nonces that starts at the first.
func (r *Runner) args(in, out []batch.Row, first, lanes int) execmem.Args {
	p, memory := r.program, r.scratch.Bytes()
	if r.dataset != nil {
		// The collector moves nothing on the heap, and the runner keeps the dataset alive.
		binary.LittleEndian.PutUint64(memory[p.datasetAt:], uint64(uintptr(unsafe.Pointer(&r.dataset.Words[0]))))
	}
	// Each segment rounds the count up to its own registers. Only whole registers of words have the same nonces in all.
	words := p.features.vectorBytes() / 4
	if lanes = (lanes + words - 1) / words * words; p.lanes < batch.Lanes {
		lanes = p.lanes // a lane that one segment left out could name any cell in the next
	}
	from := func(rows []batch.Row) unsafe.Pointer {
		if len(rows) == 0 {
			return nil
		}
		return unsafe.Pointer(&rows[0][first])
	}
	return execmem.Args{
		DI: unsafe.Pointer(&memory[p.frameSize]), SI: unsafe.Pointer(&memory[frameBias*p.features.vectorBytes()]),
		R8: from(in), R9: from(out), R15: lanes,
	}
}

func (r *Runner) call(entry *entryPoint, args *execmem.Args) {
	part := *args
	part.DX = unsafe.Pointer(&r.pool[entry.pool])
	for trip := 0; trip < entry.trips; trip += entry.tripsPerCall {
		part.R9, part.R13 = unsafe.Pointer(&r.pool[entry.records+trip*entry.recordLength]), -min(entry.tripsPerCall, entry.trips-trip)
		entry.mapping.Call(entry.code, &part)
	}
	for ; entry.trips == 0 && part.CX < args.R15; part.CX += entry.lanes {
		part.R15 = min(part.CX+entry.lanes, args.R15)
		entry.mapping.Call(entry.code, &part)
	}
	runtime.KeepAlive(r)
}
