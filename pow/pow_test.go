package pow_test

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"adit/internal/algo/vectors"
	"adit/pow"
)

func TestRealBlocksMeetTheirOwnHashAndNoLess(t *testing.T) {
	for _, name := range pow.Algorithms() {
		for _, block := range vectors.Blocks(name) {
			for target, want := range map[pow.Target]bool{block.Hash: true, {}: false} {
				if got, err := pow.Verify(name, block.Header, target); got != want || err != nil {
					t.Errorf("%s %s against %v: got %t, %v", block.Coin, block.Height, target, got, err)
				}
			}
		}
	}
}

// An error comes with a zero hash, which would meet any target.
func TestVerifyIsFalseOnAnError(t *testing.T) {
	for name, header := range map[string][]byte{"sha256d": nil, "nonesuch": genesis} {
		if ok, err := pow.Verify(name, header, pow.Target{}); ok || err == nil {
			t.Errorf("%s: got %t, %v", name, ok, err)
		}
	}
}

func TestShareTargetRefusesWhatIsNoDifficulty(t *testing.T) {
	for _, difficulty := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		if target, err := pow.ShareTarget("sha256d", difficulty); err == nil {
			t.Errorf("difficulty %v: got %v", difficulty, target)
		}
	}
}

// The callers pass the point at which the algorithm is compiled, and one of them forces it.
func TestHashesAreTheSameBeforeAndAfterCompiling(t *testing.T) {
	const name = "skein2"
	var headers [][]byte
	var want []pow.Hash
	for _, row := range vectors.Pows(name) {
		headers, want = append(headers, row.Header), append(want, row.Hash)
	}
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for round := range 40 {
				if round == 30 && pow.Prepare(name) != nil {
					t.Error("the algorithm is unknown")
				}
				if got, err := pow.SumAll(name, headers); err != nil || !slices.Equal(got, want) {
					t.Errorf("round %d: got %v, %v", round, got, err)
				}
			}
		})
	}
	callers.Wait()
	if hashes, err := pow.SumAll(name, [][]byte{headers[0], nil}); err == nil {
		t.Errorf("an empty header gave %v", hashes)
	}
}

// A check of one x11 header should take under 100 µs.
func BenchmarkSumAll(b *testing.B) {
	for _, name := range []string{"sha256d", "gostcoin", "x11", "x16r", "lyra2v2", "scrypt", "neoscrypt", "cryptonight"} {
		for _, count := range []int{1, 512} {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				headers := slices.Repeat([][]byte{vectors.Pows(name)[0].Header}, count)
				if err := pow.Prepare(name); err != nil {
					b.Fatal(err)
				}
				for b.Loop() {
					if _, err := pow.SumAll(name, headers); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*count), "ns/hash")
			})
		}
	}
}

func TestOneCallTakesHeadersOfSeveralForms(t *testing.T) {
	for _, name := range []string{"phi2", "scrypt-jane", "scrypt:6"} {
		var headers [][]byte
		var want []pow.Hash
		for _, row := range vectors.Pows(name) {
			headers, want = append(headers, row.Header), append(want, row.Hash)
		}
		if got, err := pow.SumAll(name, headers); err != nil || len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}
