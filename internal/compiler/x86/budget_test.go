package x86

import (
	"testing"

	"adit/internal/algo/hash"
	batch "adit/internal/compiler/vector"
	"adit/internal/testenv"
)

// The counts are for a whole row of nonces, with loops run to the end. No code is run, so any processor can check them.
func TestPrimitivesKeepTheirBudgets(t *testing.T) {
	counts := map[string][]int{}
	for name, f := range hash.Primitives {
		for _, level := range []string{"avx2", "zen5"} {
			features := levels[level]
			k := newKernel(primitiveGraph(f, 16), features)
			var instructions, spills int
			for _, u := range k.compileSegments(features) {
				for _, r := range u.Routines {
					passes := max(u.trips, 1) * batch.Lanes / r.Lanes(features.vectorBytes())
					trips := passes * max(r.Trips, 1)
					instructions += passes*(len(r.Prologue)+len(r.Epilogue)) + trips*len(r.Body)
					for _, s := range r.Body {
						spills += trips * int(bit(s.Loc.Area == AreaSpills))
					}
				}
			}
			counts[name+" "+level] = []int{instructions, spills}
		}
	}
	testenv.KeepBudgets(t, "testdata/budgets.csv", []string{"instructions", "accesses to spills"}, counts)
}
