package family

import (
	"fmt"
	"slices"
	"sync"

	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
)

// A Routine is a function of bytes that the host runs. It is recorded at its first use, and is safe for concurrent use.
type Routine struct {
	graph     func() *ir.Func
	instances Cache[interp.Evaluator, *sync.Pool]
}

// NewRoutine takes the function as a definition against the builder.
func NewRoutine(inputSize int, build func(b *ir.Builder, input []ir.Byte) []ir.Byte) *Routine {
	return &Routine{graph: sync.OnceValue(func() *ir.Func {
		b := ir.NewBuilder()
		return ir.Finish(b, build(b, ir.Inputs[ir.Byte](b, inputSize, ir.PerNonce))...)
	})}
}

// Prepare compiles now what Run would, and returns the size of the output.
func (r *Routine) Prepare(e interp.Evaluator) (outputSize int) {
	r.pool(e)
	return len(r.graph().Outputs)
}

func (r *Routine) pool(e interp.Evaluator) *sync.Pool {
	return r.instances.Get(e, func() *sync.Pool {
		newInstance := e.Prepare(r.graph())
		return &sync.Pool{New: func() any { return newInstance() }}
	})
}

// Run takes its input in any number of parts, and a dataset if the routine reads one.
func (r *Routine) Run(e interp.Evaluator, dataset *ir.Dataset, input ...[]byte) ([]byte, error) {
	pool := r.pool(e)
	instance := pool.Get().(interp.Instance)
	defer pool.Put(instance)
	for i, x := range slices.Concat(input...) {
		instance.Input(i)[0] = uint64(x)
	}
	if err := instance.Run(dataset); err != nil {
		return nil, fmt.Errorf("no memory for the hash: %w", err)
	}
	output := make([]byte, len(r.graph().Outputs))
	for i := range output {
		output[i] = byte(instance.Output(i)[0])
	}
	return output, nil
}

// Interpret is Run on the interpreter, which cannot fail, for a routine that reads no dataset.
func (r *Routine) Interpret(input ...[]byte) []byte {
	output, _ := r.Run(interp.Portable, nil, input...)
	return output
}
