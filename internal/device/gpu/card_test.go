package gpu_test

import (
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"adit/internal/algo"
	"adit/internal/cuda"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/gpu"
	"adit/internal/vectors"
)

var capKiB = flag.Int("shared", 1<<20, "cap a real card's shared memory, in `KiB`")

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
	for _, a := range algo.All() {
		t.Run(a.Name, func(t *testing.T) {
			t.Parallel()
			s := load(t, d, a)
			if err := device.SelfTest(t.Context(), s, a, time.Hour); err != nil {
				t.Fatal(err)
			}
			rows := vectors.Pows(a.Name)
			for _, block := range vectors.Blocks(a.Name) {
				rows = append(rows, block.Pow)
			}
			for _, row := range rows {
				if err := expectTop(t, s, a, row); err != nil {
					t.Errorf("%x: %v", row.Header, err)
				}
			}
		})
	}
}

// expectTop pins the top word of a header's hash down: it meets that limit, and not the one below.
func expectTop(t *testing.T, s device.Searcher, a *algo.Algorithm, row vectors.Pow) error {
	nonce := binary.LittleEndian.Uint32(row.Header[a.NonceOffset:])
	r := device.Range{Header: row.Header, Limit: algo.HashTop(row.Hash), First: nonce, Count: 1}
	if len(search(t, s, r).Candidates) != 1 {
		return fmt.Errorf("the top word is over %#x", r.Limit)
	}
	if r.Limit--; r.Limit != 1<<32-1 && len(search(t, s, r).Candidates) != 0 {
		return fmt.Errorf("the top word is under %#x", r.Limit+1)
	}
	return nil
}

// A long range takes every block round its loop many times, in several batches, and overflows the first buffer.
func TestRealCardFindsTheSameInLongRangesAsInShortOnes(t *testing.T) {
	d := realDevice(t)
	for _, name := range []string{"blake2s", "gostcoin", "tribus", "quark", "x17", "x16r", "allium", "scrypt"} {
		t.Run(name, func(t *testing.T) {
			const pieces, piece = 100, 60_001
			a := devicetest.Algorithm(t, name)
			s := load(t, d, a)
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
