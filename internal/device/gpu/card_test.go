package gpu_test

import (
	"cmp"
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"adit/internal/algo"
	"adit/internal/algo/family"
	"adit/internal/algo/vectors"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/gpu"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/diskcache"
	"adit/internal/work"
)

var (
	capKiB     = flag.Int("shared", 1<<20, "cap a real card's shared memory, in `KiB`")
	exhaustive = flag.Bool("exhaustive", false, "try every known answer of the slow algorithms on a real card")
	datasetGiB = flag.Uint64("datasets", 5, "try the known answers of datasets up to so many `GiB` on a real card")
	slowDot    = flag.Bool("slow-dp4a", false, "compile for a real card as if its dp4a were slow")
)

func realDevice(t *testing.T) device.Device {
	t.Helper()
	cards, err := cuda.Cards()
	if errors.Is(err, cuda.ErrNoDriver) {
		t.Skip("this needs an NVIDIA GPU")
	} else if err != nil {
		t.Fatal(err)
	}
	d := gpu.Rig(cards, diskcache.Dir{})[0].(*gpu.Device)
	if *slowDot {
		d = gpu.New(0, cards[0])
		d.Target.SlowDot = true
	}
	t.Cleanup(func() { _ = d.Reset() })
	d.Target.SharedBytes = min(d.Target.SharedBytes, *capKiB<<10)
	return d
}

func TestRealCardGivesTheKnownAnswers(t *testing.T) {
	realDevice(t)
	var programs []family.Program
	for _, a := range algo.All() {
		if !a.IsGenerated() {
			programs = append(programs, a.KnownPrograms()...)
		}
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

// These are quick enough for compute-sanitizer.
func TestRealCardMakesSmallDatasets(t *testing.T) {
	realDevice(t)
	for _, a := range algo.All() {
		if a.IsGenerated() {
			t.Run(a.Name, func(t *testing.T) {
				t.Parallel()
				p := devicetest.Small(a).Usual()
				expectAsOnTheCPU(t, devicetest.Searcher(t, realDevice(t), p), p, p.Sample(), 45)
			})
		}
	}
}

// Each algorithm that runs in parallel holds one dataset, so a small card needs -parallel 1.
func TestRealCardGivesTheKnownAnswersOfFullDatasets(t *testing.T) {
	realDevice(t)
	for _, a := range algo.All() {
		if !a.IsGenerated() {
			continue
		}
		t.Run(a.Name, func(t *testing.T) {
			t.Parallel()
			d, held, rows := realDevice(t), "", vectors.DatasetPows(a.Name)
			slices.SortStableFunc(rows, func(x, y vectors.DatasetPow) int { return cmp.Compare(x.Height, y.Height) })
			for _, row := range rows {
				h := work.Header{Bytes: row.Header, Height: row.Height}
				p, err := a.Program(h)
				if err != nil {
					t.Fatal(err)
				}
				dataset := device.DatasetOf(p, h)
				if dataset.Bytes > *datasetGiB<<30 {
					continue
				}
				if dataset.Name != held {
					held, err = dataset.Name, d.Reset()
				}
				s, loadErr := d.Load(p)
				if err := cmp.Or(err, loadErr); err != nil {
					t.Fatal(err)
				}
				if err := errors.Join(device.ExpectTop(s, p, algo.KnownHash{Header: h, Hash: row.Hash}), s.Close()); err != nil {
					t.Errorf("height %d: %v", row.Height, err)
				}
				t.Logf("height %d, %s", row.Height, dataset)
			}
		})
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
