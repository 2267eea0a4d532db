package ptx

import (
	"fmt"
	"testing"

	"adit/internal/ir/irtest"
)

func TestLoweringKeepsTheMeaningOfRandomPrograms(t *testing.T) {
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			target := NewTarget(90, []int{4, 5, 7, 12}[seed%4]*pageBytes)
			target.Tuning.Loops.Unroll = int(seed % 3 * 200)
			target.Tuning.Whole = 0
			l := &lowering{Target: target}
			irtest.CheckPasses(t, irtest.Random(seed, 4), l.passes())
			if l.err != nil {
				t.Fatal(l.err)
			}
		})
	}
}
