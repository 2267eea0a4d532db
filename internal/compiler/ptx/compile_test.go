package ptx

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/irtest"
)

func checkLowering(t *testing.T, f *ir.Func, sharedBytes, halved int) {
	t.Helper()
	l := &lowering{Target: Target{SM: 90, SharedBytes: sharedBytes}, halved: halved}
	irtest.CheckPasses(t, f, append(l.earlyPasses(), l.latePasses()...))
	if l.err != nil {
		t.Fatal(l.err)
	}
}

func TestLoweringKeepsTheMeaningOfRandomPrograms(t *testing.T) {
	for seed := range uint64(200) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			checkLowering(t, irtest.Random(seed, 4), []int{5, 6, 8, 16}[seed%4]*pageBytes, int(seed%4/2))
		})
	}
}

// chainOf records primitives one after another, on 64 bytes that depend on the nonce.
func chainOf(names ...string) *ir.Func {
	b := ir.NewBuilder()
	digest := ir.Regroup[ir.Byte](ir.Inputs[ir.U32](b, 16, ir.PerNonce)...)
	for _, name := range names {
		digest = hash.Primitives[name](b, digest)
	}
	return ir.Finish(b, ir.Regroup[ir.U32](digest...)...)
}

func TestLoweringKeepsTheMeaningOfEveryPrimitive(t *testing.T) {
	for name := range hash.Primitives {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := chainOf(name)
			checkLowering(t, f, 227<<10, 2)
			if len(layersOf(narrow(f))) > 0 {
				checkLowering(t, f, 99<<10, 1)
				checkLowering(t, f, 48<<10, 0)
			}
		})
	}
}

func TestTablesThatDoNotFitAreRefused(t *testing.T) {
	if _, err := Compile(chainOf("groestl512", "echo512"), Exit{Arms: 1}, Target{SM: 90, SharedBytes: 48 << 10}); !errors.Is(err, ErrSharedMemory) {
		t.Errorf("two kinds of table in one page: got %v", err)
	}
}

func TestEstimateFusesTablesWithArithmeticOnly(t *testing.T) {
	target := Target{SM: 90, SharedBytes: 99 << 10}
	gain := func(names ...string) float64 {
		var parts []Profile
		var apart float64
		for i, name := range names {
			parts = append(parts, ProfileOf(chainOf(name), target))
			apart += target.Estimate(parts[i:])
		}
		return apart / target.Estimate(parts)
	}
	if g := gain("groestl512", "jh512"); g < 1.2 {
		t.Errorf("Grøstl with JH gains %.2f", g)
	}
	if g := gain("groestl512", "whirlpool"); g > 1.05 {
		t.Errorf("two table stages gain %.2f", g)
	}
	if g := gain("simd512", "echo512"); g != 0 {
		t.Errorf("SIMD, which needs twice the registers, gains %.2f", g)
	}
}

func TestBarrierPlans(t *testing.T) {
	arithmetic, lookups := usage{alu: 4000, straight: 4000}, usage{alu: 1000, lookups: 4000, looped: 500}
	for name, c := range map[string]struct {
		usages    []usage
		barriers  []ir.Value
		staggered bool
	}{
		"a small kernel has no barrier":      {[]usage{{alu: 600, straight: 900}}, nil, false},
		"a long kernel keeps in step":        {[]usage{arithmetic, arithmetic}, []ir.Value{0}, false},
		"a phase has a barrier at each end":  {[]usage{arithmetic, lookups, arithmetic}, []ir.Value{2, 1}, true},
		"short arithmetic is no phase":       {[]usage{lookups, {alu: 100}, lookups, arithmetic}, []ir.Value{3, 0}, true},
		"the loop joins first and last":      {[]usage{lookups, arithmetic, lookups}, []ir.Value{1, 2}, true},
		"lookups that the ALU outlasts, too": {[]usage{arithmetic, {alu: 5000, lookups: 4500}}, []ir.Value{0}, false},
	} {
		if r := (Target{SM: 90}).planBarriers(c.usages); !slices.Equal(r.barriers, c.barriers) || r.staggered != c.staggered {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}
