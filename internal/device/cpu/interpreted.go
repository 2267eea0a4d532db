package cpu

import (
	"adit/internal/ir"
	"adit/internal/ir/interp"
	"adit/internal/ir/opt"
	"adit/internal/x86"
)

// interpreterLanes pays for the dispatch of a node, and still keeps a wide state in the cache.
const interpreterLanes = 64

// interpreterMemory is the scratch memory beyond which it takes fewer lanes.
const interpreterMemory = 32 << 20

type interpreted struct {
	job, kernel      *interp.Program
	allInputs, lanes int
}

func newInterpreted(graph *ir.Func) interpreted {
	job, kernel := opt.Partition(opt.Reassociate(opt.Simplify(graph)))
	lanes := interpreterLanes
	for lanes > 1 && uint64(lanes)*memoryOf(kernel) > interpreterMemory {
		lanes /= 2
	}
	return interpreted{interp.Compile(job, 1), interp.Compile(kernel, lanes), len(kernel.Inputs), lanes}
}

func (p interpreted) newRunner(*x86.Scratch) (runner, error) {
	return &interpretedRunner{p.job.NewMachine(), p.kernel.NewMachine(), p.allInputs, p.lanes}, nil
}

func (interpreted) Close() {}

type interpretedRunner struct {
	job, kernel      *interp.Machine
	allInputs, lanes int
}

func (r *interpretedRunner) SetJob(header []uint64, dataset *ir.Dataset) {
	r.kernel.Dataset = dataset
	for i, word := range header {
		r.job.Input(i)[0] = word
	}
	r.job.Run()
	for i := range r.job.Outputs() {
		input := r.kernel.Input(r.allInputs - r.job.Outputs() + i)
		for half, x := range r.job.Output(i) {
			interp.Fill(input[half*r.lanes:][:r.lanes], x)
		}
	}
}

func (r *interpretedRunner) Run(in, out []row, lanes int) {
	for first := 0; first < lanes; first += r.lanes {
		for i := range in {
			input := r.kernel.Input(i)
			for lane := range input {
				input[lane] = uint64(in[i][first+lane])
			}
		}
		r.kernel.Run()
		for i := range out {
			for lane, x := range r.kernel.Output(i) {
				out[i][first+lane] = uint32(x)
			}
		}
	}
}
