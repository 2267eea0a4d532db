package scalar

import (
	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
)

// Native is the evaluator that runs scalar code, and interprets where that cannot run.
var Native interp.Evaluator = native{}

type native struct{}

func (native) Prepare(f *ir.Func) func() interp.Instance {
	code, err := Compile(f)
	if err != nil {
		return interp.Portable.Prepare(f)
	}
	return func() interp.Instance { return code.NewMachine() }
}
