package x86

import (
	"testing"

	"adit/internal/algo/hash"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/x86/asm"
	"adit/internal/testenv"
)

// The counts are for a whole row of nonces, with loops run to the end. No code is run, so any processor can check them.
func TestPrimitivesKeepTheirBudgets(t *testing.T) {
	counts := map[string][]int{}
	for name, f := range hash.Primitives {
		for _, level := range []string{"avx2", "zen5"} {
			features := levels[level]
			k, err := vector.NewKernel(primitiveGraph(f, 16), features.target())
			if err != nil {
				t.Fatal(err)
			}
			var instructions, spills int
			for _, u := range k.Functions {
				for _, r := range u.Routines {
					passes := max(u.Trips, 1) * vector.Lanes / r.Lanes(features.vectorBytes())
					trips := passes * max(r.Trips, 1)
					instructions += passes*(len(r.Prologue)+len(r.Epilogue)) + trips*len(r.Body)
					for _, s := range r.Body {
						spills += trips * int(asm.Bit(s.Loc.Area == vector.AreaSpills))
					}
				}
			}
			counts[name+" "+level] = []int{instructions, spills}
		}
	}
	testenv.KeepBudgets(t, "testdata/budgets.csv", []string{"instructions", "accesses to spills"}, counts)
}
