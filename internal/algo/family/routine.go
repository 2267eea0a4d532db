package algo

import (
	"fmt"
	"slices"
	"sync"

	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/scalar"
)

// A program is a function of bytes, recorded at its first use and run just as it was recorded, so that no bug in a
// pass or in a device's back end can reach it. It is safe for concurrent use.
type program struct {
	compiled func() compiled
	machines sync.Pool
}

type compiled struct {
	newMachine func() machine
	outputSize int
}

// A machine runs a graph on one lane.
type machine interface {
	Input(i int) []uint64
	Output(i int) []uint64
	Run(dataset *ir.Dataset) error
}

// interpreted is the machine where scalar code cannot run.
type interpreted struct{ *interp.Machine }

func (m interpreted) Run(dataset *ir.Dataset) error {
	m.Dataset = dataset
	m.Machine.Run()
	m.Dataset = nil // an idle machine must not keep an old one alive
	return nil
}

func newProgram(inputSize int, build func(b *ir.Builder, input []ir.Byte) []ir.Byte) *program {
	p := &program{compiled: sync.OnceValue(func() compiled {
		b := ir.NewBuilder()
		f := ir.Finish(b, build(b, ir.Inputs[ir.Byte](b, inputSize, ir.PerNonce))...)
		if code, err := scalar.Compile(f); err == nil {
			return compiled{func() machine { return code.NewMachine() }, len(f.Outputs)}
		}
		laidOut := interp.Compile(f, 1)
		return compiled{func() machine { return interpreted{laidOut.NewMachine()} }, len(f.Outputs)}
	})}
	p.machines.New = func() any { return p.compiled().newMachine() }
	return p
}

// run takes its input in any number of parts. It is for a program without scratch memory, which cannot fail.
func (p *program) run(input ...[]byte) []byte {
	output, err := p.runWith(nil, input...)
	if err != nil {
		panic(err)
	}
	return output
}

func (p *program) runWith(dataset *ir.Dataset, input ...[]byte) ([]byte, error) {
	m := p.machines.Get().(machine)
	defer p.machines.Put(m)
	for i, x := range slices.Concat(input...) {
		m.Input(i)[0] = uint64(x)
	}
	if err := m.Run(dataset); err != nil {
		return nil, fmt.Errorf("no memory for the hash: %w", err)
	}
	output := make([]byte, p.compiled().outputSize)
	for i := range output {
		output[i] = byte(m.Output(i)[0])
	}
	return output, nil
}
