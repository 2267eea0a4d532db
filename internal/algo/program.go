package algo

import (
	"slices"
	"sync"

	"adit/internal/ir"
	"adit/internal/ir/interp"
)

// A program is a function of bytes, recorded at its first use and interpreted just as it was recorded, so that no
// bug in a pass can reach it. It is safe for concurrent use.
type program struct {
	machines sync.Pool
}

func newProgram(inputSize int, build func(b *ir.Builder, input []ir.Byte) []ir.Byte) *program {
	laidOut := sync.OnceValue(func() *interp.Program {
		b := ir.NewBuilder()
		return interp.Compile(ir.Finish(b, build(b, ir.Inputs[ir.Byte](b, inputSize, ir.PerNonce))...), 1)
	})
	return &program{sync.Pool{New: func() any { return laidOut().NewMachine() }}}
}

// run takes its input in any number of parts.
func (p *program) run(input ...[]byte) []byte { return p.runWith(nil, input...) }

func (p *program) runWith(dataset *ir.Dataset, input ...[]byte) []byte {
	m := p.machines.Get().(*interp.Machine)
	defer p.machines.Put(m)
	for i, x := range slices.Concat(input...) {
		m.Input(i)[0] = uint64(x)
	}
	m.Dataset = dataset
	m.Run()
	m.Dataset = nil // an idle machine must not keep an old one alive
	output := make([]byte, m.Outputs())
	for i := range output {
		output[i] = byte(m.Output(i)[0])
	}
	return output
}
