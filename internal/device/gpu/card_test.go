package gpu_test

import (
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"adit/internal/algo"
	"adit/internal/algo/family"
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
	realDevice(t)
	var programs []family.Program
	for _, a := range algo.All() {
		programs = append(programs, a.KnownPrograms()...)
	}
	for _, name := range []string{"scrypt:0", "scrypt:6", "scrypt:10", "scrypt:14", "scrypt-jane:8", "scrypt-jane:14", "scrypt-jane:17"} {
		programs = append(programs, devicetest.Chain(t, name))
	}
	for _, a := range programs {
		t.Run(a.Info().Name, func(t *testing.T) {
			if !a.Info().Slow && !strings.HasPrefix(a.Info().Name, "scrypt") { // those can take nearly all of the card's memory, so they run alone
				t.Parallel()
			}
			expectKnownAnswers(t, realDevice(t), a)
		})
	}
}

func expectKnownAnswers(t *testing.T, d device.Device, a family.Program) {
	s := devicetest.Searcher(t, d, a)
	if err := device.SelfTest(t.Context(), s, a, time.Hour); err != nil {
		t.Fatal(err)
	}
	rows := algo.AnswersOf(a).Hashes
	if a.Info().Slow && !*exhaustive {
		rows = rows[:min(len(rows), 4)]
	}
	for _, row := range rows {
		if len(row.Header.Bytes) > a.Info().HeaderSize {
			continue // the self-test has looked for a proof
		}
		if err := device.ExpectTop(s, a, row); err != nil {
			t.Errorf("%x: %v", row.Header.Bytes, err)
		}
	}
}

// A long range takes every block round its loop many times, in several batches, and overflows the first buffer.
func TestRealCardFindsTheSameInLongRangesAsInShortOnes(t *testing.T) {
	d := realDevice(t)
	for _, name := range []string{"blake2s", "gostcoin", "tribus", "quark", "x17", "x16r", "lyra2v2", "allium", "scrypt"} {
		t.Run(name, func(t *testing.T) {
			const pieces, piece = 100, 60_001
			a := devicetest.Chain(t, name)
			s := devicetest.Searcher(t, d, a)
			r := device.Range{Header: a.Sample(), Limit: 1 << 24, Count: pieces * piece}
			long := devicetest.Nonces(search(t, s, r))
			var short []uint32
			for r.Count = piece; r.First < pieces*piece; r.First += piece {
				short = append(short, devicetest.Nonces(search(t, s, r))...)
			}
			if !slices.Equal(long, short) || len(long) < pieces*piece/300 {
				t.Errorf("%d candidates in one range, and %d in its pieces", len(long), len(short))
			}
		})
	}
}
