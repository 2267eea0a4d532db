package equihash

import (
	"encoding/binary"

	"adit/internal/ir/interp"
	"adit/internal/ir/opt"
	"adit/internal/x86"
	"adit/internal/x86/execmem"
)

// A leafProgram is Zcash's Graph, ready to run on the processor.
type leafProgram interface {
	newHasher(scratch *x86.Scratch) (leafHasher, error)
	Close()
}

// A leafHasher belongs to one thread.
type leafHasher interface {
	setHeader(header []byte)
	// hash gives the graph's outputs for the x86.RowLanes hashes from first.
	hash(first int, out []x86.Row)
}

// fastestLeaves is vector code where the processor has the instructions and the system lets it run.
func fastestLeaves() leafProgram {
	if features := x86.Detect(); features != 0 && execmem.Probe() == nil {
		if program, err := x86.Compile(Zcash.Graph(), features); err == nil {
			return vectorLeaves{program}
		}
	}
	return interpretLeaves()
}

type vectorLeaves struct{ *x86.Program }

func (p vectorLeaves) newHasher(scratch *x86.Scratch) (leafHasher, error) {
	runner, err := p.NewRunner(scratch)
	return &vectorHasher{runner: runner}, err
}

type vectorHasher struct {
	runner *x86.Runner
	in     [2]x86.Row // the nonce, and the hash's number
}

func (h *vectorHasher) setHeader(header []byte) {
	var job [jobWords]uint64
	for i := range job {
		job[i] = uint64(binary.LittleEndian.Uint32(header[4*i:]))
	}
	h.runner.SetJob(job[:], nil)
	for lane := range x86.RowLanes {
		h.in[0][lane] = binary.LittleEndian.Uint32(header[NonceOffset:])
	}
}

func (h *vectorHasher) hash(first int, out []x86.Row) {
	for lane := range x86.RowLanes {
		h.in[1][lane] = uint32(first + lane)
	}
	h.runner.Run(h.in[:], out, x86.RowLanes)
}

type interpretedLeaves struct{ *interp.Program }

func interpretLeaves() leafProgram {
	return interpretedLeaves{interp.Compile(opt.Simplify(Zcash.Graph()), x86.RowLanes)}
}

func (p interpretedLeaves) newHasher(*x86.Scratch) (leafHasher, error) {
	return interpretedHasher{p.NewMachine()}, nil
}

func (interpretedLeaves) Close() {}

type interpretedHasher struct{ *interp.Machine }

func (h interpretedHasher) setHeader(header []byte) { setHeader(h.Machine, header) }

func (h interpretedHasher) hash(first int, out []x86.Row) {
	for lane := range x86.RowLanes {
		hashNumbers(h.Machine)[lane] = uint64(first + lane)
	}
	h.Run()
	for i := range out {
		for lane, word := range h.Output(i) {
			out[i][lane] = uint32(word)
		}
	}
}
