package pow_test

import (
	"math"
	"testing"

	"adit/internal/vectors"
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
