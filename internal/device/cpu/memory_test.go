package cpu

import (
	"slices"
	"strings"
	"testing"

	"adit/internal/device"
	"adit/internal/device/devicetest"
)

func withSpareMemory(t *testing.T, bytes uint64) {
	before := spareMemory
	t.Cleanup(func() { spareMemory = before })
	spareMemory = func() (uint64, error) { return bytes, nil }
}

// A thread of scrypt takes 2 MiB with no gap.
func TestLittleMemoryMeansAGapAndThenFewerThreads(t *testing.T) {
	a := devicetest.Chain(t, "scrypt")
	r := device.Range{Header: a.Sample(), Limit: 1 << 31, Count: 20}
	want := devicetest.Hash(a, r)
	for i, c := range []struct {
		spareKiB, cellsKiB uint64
		threads            int
	}{{4096, 128, 2}, {2048, 64, 2}, {512, 16, 2}, {128, 8, 1}} {
		withSpareMemory(t, c.spareKiB<<10)
		path := Paths()[(len(Paths())-1+i)%len(Paths())]
		s := devicetest.Searcher(t, New(2, path), a)
		if cc := s.(*searcher).codeCache; cc.memory != c.cellsKiB<<10 || cc.threads != c.threads {
			t.Errorf("in %d KiB: %d threads, and %d bytes a nonce", c.spareKiB, cc.threads, cc.memory)
		}
		if got := search(t, s, r); !slices.Equal(got, want) {
			t.Errorf("in %d KiB, on %v: got %v, want %v", c.spareKiB, path, got, want)
		}
	}
}

func TestTooLittleMemoryIsRefusedWithTheAmount(t *testing.T) {
	withSpareMemory(t, 20<<20)
	for name, want := range map[string]string{"scrypt:21": "needs 512 MiB", "yespower:8192,32": "a thread needs"} {
		if _, err := New(1, Fastest).Load(devicetest.Chain(t, name)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestLittleMemoryMeansFewerStreamsAndThenFewerThreads(t *testing.T) {
	if !slices.Max(Paths()).hasStreams() {
		t.Skip("this processor has no streams")
	}
	a := devicetest.Chain(t, "argon2d4096")
	r := device.Range{Header: a.Sample(), Limit: 1 << 31, Count: 5}
	want := devicetest.Hash(a, r)
	for spareMiB, threads := range map[uint64]int{17: 2, 7: 1} {
		withSpareMemory(t, spareMiB<<20)
		s := devicetest.Searcher(t, New(2, Fastest), a)
		if got := search(t, s, r); !slices.Equal(got, want) || s.(*searcher).codeCache.threads != threads {
			t.Errorf("in %d MiB: %d threads found %v, want %v", spareMiB, s.(*searcher).codeCache.threads, got, want)
		}
	}
}
