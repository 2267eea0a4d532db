package opt

import (
	"slices"

	"adit/internal/compiler/ir"
)

// Partition splits a graph into per-job and per-nonce work.
//
// The job's function has f's uniform inputs. The kernel has f's other inputs, then one for each output of the job's
// function, and f's outputs.
func Partition(f *ir.Func) (job, kernel *ir.Func) {
	kernel, captured := cutUniform(f)
	e := NewEmitter()
	inputs := make([]ir.Value, len(f.Inputs))
	for i, v := range f.Inputs {
		if f.Uniform(v) {
			inputs[i] = e.F.AddInput(f.Nodes[v].Type, f.Nodes[v].Class)
		}
	}
	return e.Finish(e.Inline(withOutputs(f, captured), inputs)), kernel
}

// cutUniform returns the per-nonce part of f, and the uniform values of f that it takes as its last inputs.
func cutUniform(f *ir.Func) (kernel *ir.Func, captured []ir.Value) {
	e := newEmitter(len(f.Nodes))
	moved := slices.Repeat([]ir.Value{-1}, len(f.Nodes))
	for _, v := range f.Inputs {
		if !f.Uniform(v) {
			moved[v] = e.F.AddInput(f.Nodes[v].Type, ir.PerNonce)
		}
	}
	var move func(v ir.Value) ir.Value
	move = func(v ir.Value) ir.Value {
		if moved[v] >= 0 {
			return moved[v]
		}
		n := f.Nodes[v]
		// Extracting a byte is not hoisted, since its user can usually read it from the word for free.
		if f.Uniform(v) && n.Op != ir.OpConst && (n.Op != ir.OpExtract || n.Type != ir.Type8) {
			moved[v], captured = e.F.AddInput(n.Type, ir.PerJob), append(captured, v)
			return moved[v]
		}
		n.Args = slices.Clone(n.Args)
		for i, a := range n.Args {
			n.Args[i] = move(a)
		}
		moved[v] = e.Emit(n)
		return moved[v]
	}
	for v, needed := range f.Needed(f.Outputs) {
		if needed && !f.Uniform(ir.Value(v)) {
			move(ir.Value(v))
		}
	}
	outputs := make([]ir.Value, len(f.Outputs))
	for i, o := range f.Outputs {
		outputs[i] = move(o)
	}
	return e.Finish(outputs), captured
}

func withOutputs(f *ir.Func, outputs []ir.Value) *ir.Func {
	return &ir.Func{Nodes: f.Nodes, Inputs: f.Inputs, Outputs: outputs}
}
