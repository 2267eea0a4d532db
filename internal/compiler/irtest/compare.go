package irtest

import (
	"math/rand/v2"
	"slices"
	"testing"

	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// Lanes is how many nonces a comparison tries: one for each lane of a warp.
const Lanes = 32

// Inputs draws seeded values for a graph of 32-bit inputs. A uniform input is the same in every lane.
func Inputs(f *ir.Func, seed uint64) [][]uint64 {
	random := rand.New(rand.NewPCG(seed, 1))
	inputs := make([][]uint64, len(f.Inputs))
	for i, v := range f.Inputs {
		inputs[i] = make([]uint64, Lanes)
		for lane := range inputs[i] {
			inputs[i][lane] = uint64(random.Uint32())
		}
		if f.Uniform(v) {
			interp.Fill(inputs[i], inputs[i][0])
		}
	}
	return inputs
}

// Run interprets a graph on Lanes lanes, with Dataset.
func Run(f *ir.Func, inputs [][]uint64) [][]uint64 {
	m := interp.New(f, Lanes)
	m.Dataset = Dataset
	for i, input := range inputs {
		copy(m.Input(i), input)
	}
	m.Run()
	outputs := make([][]uint64, len(f.Outputs))
	for i := range outputs {
		outputs[i] = m.Output(i)
	}
	return outputs
}

// CheckPasses fails the test at the first pass that leaves a malformed graph or changes its result. It returns the
// last graph.
func CheckPasses(t testing.TB, f *ir.Func, passes []opt.Pass) *ir.Func {
	t.Helper()
	inputs := Inputs(f, 0)
	want := Run(f, inputs)
	for _, pass := range passes {
		f = pass.Run(f)
		if err := f.Check(); err != nil {
			t.Fatalf("after %s: %v", pass.Name, err)
		}
		if got := Run(f, inputs); !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("after %s: got %x, want %x", pass.Name, got, want)
		}
	}
	return f
}
