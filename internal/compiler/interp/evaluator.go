package interp

import "adit/internal/compiler/ir"

// An Evaluator runs graphs for one nonce at a time, just as they were recorded, so that no bug in a pass or in a
// device's back end can reach the result. Evaluators must be comparable.
type Evaluator interface {
	// Prepare returns a function that makes an instance of the graph.
	Prepare(f *ir.Func) func() Instance
}

// An Instance is a graph with the memory to run in. It is not safe for concurrent use.
type Instance interface {
	// Input and Output are slices of one lane.
	Input(i int) []uint64
	Output(i int) []uint64
	// Run takes a dataset if the graph reads one. It fails if memory is refused.
	Run(dataset *ir.Dataset) error
}

// Portable is the Evaluator that interprets.
var Portable Evaluator = portable{}

type portable struct{}

func (portable) Prepare(f *ir.Func) func() Instance {
	program := Compile(f, 1)
	return func() Instance { return oneLane{program.NewMachine()} }
}

type oneLane struct{ *Machine }

func (m oneLane) Run(dataset *ir.Dataset) error {
	m.Dataset = dataset
	m.Machine.Run()
	m.Dataset = nil // an idle machine must not keep an old one alive
	return nil
}
