package vector_test

import (
	"testing"

	"adit/internal/algo/hash"
	"adit/internal/compiler/vector"
	"adit/internal/testenv"
)

// No code is run, so any processor can check the budgets.
func TestPrimitivesKeepTheirBudgets(t *testing.T) {
	for target, budgeted := range map[string][]string{"x86": {"avx2", "zen5"}, "arm64": {"neon", "apple"}} {
		t.Run(target, func(t *testing.T) {
			counts := map[string][]int{}
			for name, f := range hash.Primitives {
				for _, level := range budgeted {
					target := levels[level].target()
					k, err := vector.NewKernel(primitiveGraph(f, 16), target)
					if err != nil {
						t.Fatal(err)
					}
					counts[name+" "+level] = count(k, target.VectorBytes)
				}
			}
			testenv.KeepBudgets(t, "../"+target+"/testdata/budgets.csv", []string{"instructions", "accesses to spills"}, counts)
		})
	}
}

// count is for a whole row of nonces, with loops run to the end.
func count(k *vector.Kernel, vectorBytes int) []int {
	var instructions, spills int
	for _, u := range k.Functions {
		for _, r := range u.Routines {
			passes := max(u.Trips, 1) * vector.Lanes / r.Lanes(vectorBytes)
			trips := passes * max(r.Trips, 1)
			instructions += passes*(len(r.Prologue)+len(r.Epilogue)) + trips*len(r.Body)
			for _, s := range r.Body {
				if s.Loc.Area == vector.AreaSpills {
					spills += trips
				}
			}
		}
	}
	return []int{instructions, spills}
}
