package pow_test

import (
	"bytes"
	"errors"
	"testing"

	"adit/internal/algo/vectors"
	"adit/pow"
)

func TestAHeightGivesTheHashAndTheMixDigest(t *testing.T) {
	for name, highest := range map[string]uint64{"kawpow": 3, "autolykos2": 700_000} {
		checked := 0
		for _, row := range vectors.DatasetPows(name) {
			if row.Height > highest {
				continue
			}
			checked++
			if hash, mix, err := pow.SumAt(name, row.Height, row.Header); err != nil || hash != row.Hash || !bytes.Equal(mix, row.Mix) {
				t.Errorf("%s at %d: got %v, %x, %v", name, row.Height, hash, mix, err)
			}
			for target, want := range map[pow.Target]bool{row.Hash: true, {}: false} {
				if got, err := pow.VerifyAt(name, row.Height, row.Header, target); got != want || err != nil {
					t.Errorf("%s at %d against %v: got %t, %v", name, row.Height, target, got, err)
				}
			}
		}
		if checked == 0 {
			t.Errorf("%s has no known answer", name)
		}
	}
}

func TestAMissingOrAbsurdHeightIsRefused(t *testing.T) {
	header := make([]byte, 40)
	if _, err := pow.Sum("kawpow", header); !errors.Is(err, pow.ErrNoHeight) {
		t.Errorf("with no height: %v", err)
	}
	if ok, err := pow.VerifyAt("kawpow", 1<<31, header, pow.Target{}); ok || err == nil {
		t.Errorf("at an absurd height: %t, %v", ok, err)
	}
}

func TestOtherAlgorithmsIgnoreTheHeight(t *testing.T) {
	row := vectors.Pows("sha256d")[0]
	if hash, mix, err := pow.SumAt("sha256d", 7, row.Header); hash != row.Hash || mix != nil || err != nil {
		t.Errorf("got %v, %x, %v", hash, mix, err)
	}
}
