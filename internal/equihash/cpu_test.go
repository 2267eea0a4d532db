package equihash_test

import (
	"testing"

	"adit/internal/equihash"
	"adit/internal/equihash/equihashtest"
)

func open(t testing.TB, newSolver func(threads int) (equihash.Solver, error), threads int) equihash.Solver {
	t.Helper()
	s, err := newSolver(threads)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func TestCPUFindsRealBlocks(t *testing.T) {
	s := open(t, equihash.NewCPUSolver, 3)
	for coin, block := range equihashtest.Blocks() {
		t.Run(coin, func(t *testing.T) { equihashtest.ExpectBlock(t, s, block) })
	}
}

func TestInterpreterFindsARealBlock(t *testing.T) {
	equihashtest.ExpectBlock(t, open(t, equihash.NewInterpretedSolver, 2), equihashtest.Blocks()["zcash"])
}

func TestCPURefusesMisuse(t *testing.T) {
	equihashtest.ExpectMisuseRefused(t, open(t, equihash.NewCPUSolver, 0))
}

// The batch would take years.
func TestCloseAbandonsABatch(t *testing.T) {
	s := open(t, equihash.NewCPUSolver, 1)
	if err := s.Start(make([]byte, equihash.HeaderSize), 0, 1<<32-1); err != nil {
		t.Fatal(err)
	}
	if err := s.Close(); err != nil {
		t.Error(err)
	}
}

func BenchmarkCPU(b *testing.B) {
	s, header := open(b, equihash.NewCPUSolver, 0), make([]byte, equihash.HeaderSize)
	nonce, solutions := uint32(0), 0
	for ; b.Loop(); nonce++ {
		solutions += len(equihashtest.Solve(b, s, header, nonce, 1))
	}
	b.ReportMetric(float64(solutions)/b.Elapsed().Seconds(), "Sol/s")
	b.ReportMetric(float64(solutions)/float64(nonce), "Sol/nonce")
}

func BenchmarkVerify(b *testing.B) {
	block := equihashtest.Blocks()["zcash"]
	for b.Loop() {
		if err := equihash.Verify(block); err != nil {
			b.Fatal(err)
		}
	}
}
