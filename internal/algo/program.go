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
	graph    func() *ir.Func
	machines sync.Pool
}

func newProgram(inputSize int, build func(b *ir.Builder, input []ir.Byte) []ir.Byte) *program {
	p := &program{graph: sync.OnceValue(func() *ir.Func {
		b := ir.NewBuilder()
		return ir.Finish(b, build(b, ir.Inputs[ir.Byte](b, inputSize, ir.PerNonce))...)
	})}
	p.machines.New = func() any { return interp.New(p.graph(), 1) }
	return p
}

// run takes its input in any number of parts.
func (p *program) run(input ...[]byte) []byte {
	m := p.machines.Get().(*interp.Machine)
	defer p.machines.Put(m)
	for i, x := range slices.Concat(input...) {
		m.Input(i)[0] = uint64(x)
	}
	m.Run()
	output := make([]byte, len(p.graph().Outputs))
	for i := range output {
		output[i] = byte(m.Output(i)[0])
	}
	return output
}
