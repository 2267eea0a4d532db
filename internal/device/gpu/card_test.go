package gpu_test

import (
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"adit/internal/algo"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/gpu"
	"adit/internal/device/nvidia/cuda"
)

var (
	capKiB     = flag.Int("shared", 1<<20, "cap a real card's shared memory, in `KiB`")
	exhaustive = flag.Bool("exhaustive", false, "try every known answer of the slow algorithms on a real card")
)

func realDevice(t *testing.T) device.Device {
	t.Helper()
	cards, err := cuda.Cards()
	if errors.Is(err, cuda.ErrNoDriver) {
		t.Skip("this needs an NVIDIA GPU")
	} else if err != nil {
		t.Fatal(err)
	}
	d := gpu.New(0, cards[0])
	d.Target.SharedBytes = min(d.Target.SharedBytes, *capKiB<<10)
	return d
}

func TestRealCardGivesTheKnownAnswers(t *testing.T) {
	d := realDevice(t)
	var forms []*algo.Algorithm
	for _, a := range algo.All() {
		forms = append(forms, a.KnownForms()...)
	}
	for _, name := range []string{"scrypt:0", "scrypt:6", "scrypt:10", "scrypt:14", "scrypt-jane:8", "scrypt-jane:14", "scrypt-jane:17"} {
		forms = append(forms, devicetest.Algorithm(t, name))
	}
	for _, a := range forms {
		t.Run(a.Name, func(t *testing.T) {
			if !a.Slow && !strings.HasPrefix(a.Name, "scrypt") { // those can take nearly all of the card's memory, so they run alone
				t.Parallel()
			}
			expectKnownAnswers(t, d, a)
		})
	}
}

func expectKnownAnswers(t *testing.T, d device.Device, a *algo.Algorithm) {
	s := devicetest.Searcher(t, d, a)
	if err := device.SelfTest(t.Context(), s, a, time.Hour); err != nil {
		t.Fatal(err)
	}
	rows := a.KnownHashes()
	if a.Slow && !*exhaustive {
		rows = rows[:min(len(rows), 4)]
	}
	for _, row := range rows {
		if err := device.ExpectTop(s, a, row); err != nil {
			t.Errorf("%x: %v", row.Header, err)
		}
	}
}

// A long range takes every block round its loop many times, in several batches, and overflows the first buffer.
func TestRealCardFindsTheSameInLongRangesAsInShortOnes(t *testing.T) {
	d := realDevice(t)
	for _, name := range []string{"blake2s", "gostcoin", "tribus", "quark", "x17", "x16r", "lyra2v2", "allium", "scrypt"} {
		t.Run(name, func(t *testing.T) {
			const pieces, piece = 100, 60_001
			a := devicetest.Algorithm(t, name)
			s := devicetest.Searcher(t, d, a)
			r := device.Range{Header: a.BenchHeader(), Limit: 1 << 24, Count: pieces * piece}
			long := search(t, s, r).Candidates
			var short []uint32
			for r.Count = piece; r.First < pieces*piece; r.First += piece {
				short = append(short, search(t, s, r).Candidates...)
			}
			if !slices.Equal(long, short) || len(long) < pieces*piece/300 {
				t.Errorf("%d candidates in one range, and %d in its pieces", len(long), len(short))
			}
		})
	}
}
