package vector

import (
	"encoding/binary"
	"runtime"
	"unsafe"

	"adit/internal/compiler/execmem"
	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
)

// A runner holds one thread's memory for a program.
type runner struct {
	program *program
	job     *interp.Machine
	pool    []byte
	scratch *Scratch
	dataset *ir.Dataset
}

func (p *program) NewRunner(scratch *Scratch) (Runner, error) {
	if err := scratch.Reserve(p.memorySize); err != nil {
		return nil, err
	}
	r := &runner{p, p.job.NewMachine(), aligned(len(p.pool.data) + 1), scratch, nil}
	copy(r.pool, p.pool.data)
	return r, nil
}

func aligned(size int) []byte {
	memory := make([]byte, size+cacheLine)
	return memory[-uintptr(unsafe.Pointer(&memory[0]))%cacheLine:][:size]
}

func (r *runner) SetJob(inputs []uint64, dataset *ir.Dataset) {
	r.dataset = dataset
	for i, x := range inputs {
		r.job.Input(i)[0] = x
	}
	r.job.Run()
	for _, p := range r.program.pool.patches {
		r.pool[p.offset] = byte(r.job.Output(int(p.job - 1))[p.byte/8] >> (p.byte % 8 * 8))
	}
}

func (r *runner) Run(in, out []Row, lanes int) {
	p := r.program
	if len(in) != p.inputs || len(out) != p.outputs || lanes > Lanes {
		panic("vector: the rows do not match the program")
	}
	for first := 0; first < lanes; first += p.lanes {
		args := r.args(in, out, first, lanes-first)
		for i := range p.entryPoints {
			r.call(&p.entryPoints[i], &args)
		}
	}
}

// args returns the arguments for the group of nonces that starts at first.
func (r *runner) args(in, out []Row, first, lanes int) execmem.Args {
	p, memory := r.program, r.scratch.data.Bytes
	if r.dataset != nil {
		// The garbage collector does not move heap objects, and the runner keeps the dataset alive.
		binary.LittleEndian.PutUint64(memory[p.frameSize+p.DatasetAt:], uint64(uintptr(unsafe.Pointer(&r.dataset.Words[0]))))
	}
	// Each segment rounds the count up to whole registers. Element sizes order their nonces differently, and agree only
	// on which nonces fill a register of 32-bit words.
	words := p.target.VectorBytes / 4
	lanes = (lanes + words - 1) / words * words
	if p.lanes < Lanes {
		lanes = p.lanes // a lane that one segment skipped would give the next a garbage cell index
	}
	from := func(rows []Row) unsafe.Pointer {
		if len(rows) == 0 {
			return nil
		}
		return unsafe.Pointer(&rows[0][first])
	}
	return execmem.Args{
		Memory: unsafe.Pointer(&memory[p.frameSize]), Frame: unsafe.Pointer(&memory[p.target.FrameBias]),
		In: from(in), Out: from(out), End: lanes,
	}
}

// call runs a function in as many short calls as it needs.
func (r *runner) call(entry *EntryPoint, args *execmem.Args) {
	part := *args
	part.Pool = unsafe.Pointer(&r.pool[entry.pool])
	for trip := 0; trip < entry.Trips; trip += entry.TripsPerCall {
		part.Out = unsafe.Pointer(&r.pool[entry.records+trip*entry.RecordBytes])
		part.Trips = -min(entry.TripsPerCall, entry.Trips-trip)
		r.program.code.Call(entry.Code, &part)
	}
	for ; entry.Trips == 0 && part.First < args.End; part.First += entry.lanes {
		part.End = min(part.First+entry.lanes, args.End)
		r.program.code.Call(entry.Code, &part)
	}
	runtime.KeepAlive(r)
}
