package cpusolver

import (
	"runtime"
	"testing"

	"adit/internal/algo/equihash"
	"adit/internal/algo/equihash/equihashtest"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/scalar"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/x86"
)

func compile(graph *ir.Func) (vector.Program, error) {
	if features := x86.Detect(); features != 0 {
		return x86.Compile(graph, features)
	}
	return vector.Interpret(graph), nil
}

func open(t testing.TB, threads int) equihash.Solver {
	t.Helper()
	s, err := New(threads, compile)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func TestCPUFindsRealBlocks(t *testing.T) {
	s := open(t, 3)
	for coin, block := range equihashtest.Blocks() {
		t.Run(coin, func(t *testing.T) { equihashtest.ExpectBlock(t, s, block) })
	}
}

func TestAnEmptyBatchHasNoSolutions(t *testing.T) {
	if solutions := equihashtest.Solve(t, open(t, 1), make([]byte, equihash.HeaderSize), 0, 0); len(solutions) > 0 {
		t.Errorf("got %d", len(solutions))
	}
}

// The batch would take years.
func TestCloseAbandonsABatch(t *testing.T) {
	s := open(t, 1)
	if err := s.Start(make([]byte, equihash.HeaderSize), 0, 1<<32-1); err != nil {
		t.Fatal(err)
	}
	if err := s.Close(); err != nil {
		t.Error(err)
	}
}

func BenchmarkCPU(b *testing.B) {
	s, header := open(b, runtime.GOMAXPROCS(0)), make([]byte, equihash.HeaderSize)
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
		if err := equihash.Zcash.Verify(scalar.Native, block); err != nil {
			b.Fatal(err)
		}
	}
}
