package hash

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
)

func TestRemainderIsThatOfDivision(t *testing.T) {
	b := ir.NewBuilder()
	in := ir.Inputs[ir.U64](b, 3, ir.PerNonce)
	m := interp.New(ir.Finish(b, Divisor{ir.Regroup[ir.U32](in[1])[0], in[2]}.Remainder64(in[0])), 1)
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Uint64Range(1, ir.MaxEntries).Draw(t, "n")
		near := rapid.Uint64().Draw(t, "x")
		for _, x := range []uint64{near, near / n * n, near/n*n - 1, math.MaxUint64} {
			m.Input(0)[0], m.Input(1)[0], m.Input(2)[0] = x, n, math.MaxUint64/n
			if m.Run(); m.Output(0)[0] != x%n {
				t.Fatalf("%d mod %d: got %d", x, n, m.Output(0)[0])
			}
		}
	})
}
