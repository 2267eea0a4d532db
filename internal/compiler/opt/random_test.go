package opt_test

import (
	"fmt"
	"slices"
	"testing"

	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/irtest"
	"adit/internal/compiler/opt"
)

func TestOneLaneIsInterpretedAsManyAre(t *testing.T) {
	for seed := range uint64(400) {
		f := irtest.Random(seed, 4)
		inputs, m := irtest.Inputs(f, seed), interp.New(f, 1)
		m.Dataset = irtest.Dataset
		for i, input := range inputs {
			copy(m.Input(i), input)
		}
		m.Run()
		for i, want := range irtest.Run(f, inputs) {
			if got := m.Output(i); got[0] != want[0] {
				t.Fatalf("seed %d, output %d: got %#x, want %#x", seed, i, got[0], want[0])
			}
		}
	}
}

func TestPassesKeepTheMeaningOfRandomPrograms(t *testing.T) {
	policies := []opt.LoopPolicy{{Peel: 1}, {Peel: 0.05}, {Body: 150, Peel: 0.3, Job: 1}, {Unroll: 1 << 20}}
	for seed := range uint64(400) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			source := irtest.Random(seed, 4)
			if err := source.Check(); err != nil {
				t.Fatal(err)
			}
			f := irtest.CheckPasses(t, source, []opt.Pass{
				{Name: "simplify", Run: opt.Simplify},
				{Name: "shape loops", Run: func(f *ir.Func) *ir.Func { return opt.ShapeLoops(f, policies[seed%4]) }},
				{Name: "reassociate", Run: opt.Reassociate},
				{Name: "fuse logic", Run: opt.FuseLogic},
			})

			job, kernel := opt.Partition(f)
			if err := kernel.Check(); err != nil {
				t.Fatal(err)
			}
			inputs := irtest.Inputs(source, seed)
			got := irtest.Run(kernel, slices.Concat(inputs[irtest.JobWords:], irtest.Run(job, inputs[:irtest.JobWords])))
			if want := irtest.Run(source, inputs); !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("after partition: got %x, want %x", got, want)
			}
		})
	}
}
