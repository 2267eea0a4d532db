package vector

import (
	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// InterpreterLanes is enough nonces to amortize the dispatch of a node, and few enough to keep a wide state in the
// cache.
const InterpreterLanes = 64

// interpreterMemory is the most scratch memory that the interpreter uses before it takes fewer lanes.
const interpreterMemory = 32 << 20

type interpreted struct {
	job, kernel      *interp.Program
	allInputs, lanes int
}

// Interpret prepares a graph for the interpreter, which runs on any processor.
func Interpret(graph *ir.Func) Program {
	job, kernel := opt.Partition(opt.Reassociate(opt.Simplify(graph)))
	lanes := InterpreterLanes
	for lanes > 1 && uint64(lanes)*kernel.ScratchBytes() > interpreterMemory {
		lanes /= 2
	}
	return interpreted{interp.Compile(job, 1), interp.Compile(kernel, lanes), len(kernel.Inputs), lanes}
}

func (p interpreted) NewRunner(*Scratch) (Runner, error) {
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

func (r *interpretedRunner) Run(in, out []Row, lanes int) {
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
