package cpu

import (
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"

	"adit/internal/algo"
	"adit/internal/algo/equihash"
	"adit/internal/algo/family"
	"adit/internal/algo/wildkeccak"
	"adit/internal/compiler/vector"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/work"
)

var exhaustive = flag.Bool("exhaustive", false, "scan every algorithm in full on every path, which is slow on the interpreter")

// samples between them have every kind of stage and of chain. The back end's own tests take the primitives through
// the paths.
var samples = []string{"sha256d", "tribus", "whirlpool", "quark", "lyra2v3"}

func scannedPrograms() (programs []family.Program) {
	for _, a := range algo.All() {
		programs = append(programs, a.KnownPrograms()...)
	}
	return slices.DeleteFunc(programs, func(p family.Program) bool { return len(algo.AnswersOf(p).Scans) == 0 })
}

func zeros(size int) work.Header { return work.Header{Bytes: make([]byte, size)} }

func TestKnownScans(t *testing.T) {
	for _, path := range Paths() {
		if testing.Short() && path == Interpreter {
			continue
		}
		for _, a := range scannedPrograms() {
			if !*exhaustive && (testing.Short() || path != slices.Max(Paths())) && !slices.Contains(samples, a.Info().Name) {
				continue
			}
			t.Run(path.String()+"/"+a.Info().Name, func(t *testing.T) {
				s := devicetest.Searcher(t, New(2, path), a)
				for _, known := range algo.AnswersOf(a).Scans {
					if testing.Short() || path == Interpreter && !*exhaustive {
						known = aroundLastHit(known)
					}
					var got []uint32
					span := device.Span{Header: known.Header, Target: known.Target, First: known.First, Count: uint64(known.Count)}
					err := device.Scan(t.Context(), s, a, span, func(c work.Candidate) error {
						got = append(got, c.Nonce)
						return nil
					})
					if err != nil || !slices.Equal(got, known.Nonces) {
						t.Errorf("got %v, want %v: %v", got, known.Nonces, err)
					}
				}
			})
		}
	}
}

func TestEveryPathFindsARealEquihashBlock(t *testing.T) {
	a := equihash.Mined
	for _, path := range Paths() {
		t.Run(path.String(), func(t *testing.T) {
			if err := device.SelfTest(t.Context(), devicetest.Searcher(t, New(2, path), a), a, 0); err != nil {
				t.Error(err)
			}
		})
	}
}

// aroundLastHit cuts a scan down to what the interpreter does quickly.
func aroundLastHit(known algo.KnownScan) algo.KnownScan {
	last := known.Nonces[len(known.Nonces)-1]
	known.Count = min(last-known.First+1, 2*vector.InterpreterLanes)
	known.First = last - known.Count + 1
	skipped, _ := slices.BinarySearch(known.Nonces, known.First)
	known.Nonces = known.Nonces[skipped:]
	return known
}

func search(t testing.TB, s device.Searcher, r device.Range) []uint32 {
	t.Helper()
	if err := s.Start(r); err != nil {
		t.Fatal(err)
	}
	result, err := s.Finish()
	if err != nil || result.Hashed != r.Count {
		t.Fatalf("hashed %d of %d nonces: %v", result.Hashed, r.Count, err)
	}
	return devicetest.Nonces(result)
}

func TestEveryNonceOfARangeComesOutOnce(t *testing.T) {
	s := devicetest.Searcher(t, New(1, Fastest), devicetest.Chain(t, "jha"))
	for _, count := range []uint32{0, 1, vector.Lanes - 1, vector.Lanes, 5*vector.Lanes + 3} {
		r := device.Range{Header: zeros(80), Limit: 1<<32 - 1, First: -count, Count: count}
		var want []uint32
		for i := range count {
			want = append(want, r.First+i)
		}
		if got := search(t, s, r); !slices.Equal(got, want) {
			t.Errorf("of %d nonces, got %d: %v", count, len(got), got)
		}
	}
}

// With this much memory a thread takes few nonces at a time.
func TestLargeMemoriesAgreeWithTheDefinition(t *testing.T) {
	a := devicetest.Chain(t, "scrypt:12")
	r := device.Range{Header: zeros(80), Limit: 1<<32 - 1, Count: 20}
	last, err := device.Rehash(a, r, work.Candidate{Nonce: r.Count - 1})
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []Path{AVX2, Fastest} {
		s := devicetest.Searcher(t, New(1, path), a)
		for _, limit := range []uint32{work.HashTop(last.Hash), work.HashTop(last.Hash) - 1} {
			r.Limit = limit
			if found := search(t, s, r); slices.Contains(found, r.Count-1) != (limit == work.HashTop(last.Hash)) {
				t.Errorf("%v: the limit %#x gave %v", path, limit, found)
			}
		}
	}
}

// The sizes are the edges of the reduction of a lane to an entry's number.
func TestEachRangeReadsItsOwnDataset(t *testing.T) {
	a := devicetest.Chain(t, "wildkeccak")
	for _, path := range Paths() {
		s := devicetest.Searcher(t, New(1, path), a)
		for _, entries := range []int{1, 2, 3, 4096, 100_003} {
			r := device.Range{Header: work.Header{Bytes: a.Sample().Bytes, Dataset: wildkeccak.MadeUp(entries)}, Limit: 1 << 31, Count: 37}
			if got, want := search(t, s, r), devicetest.Hash(a, r); !slices.Equal(got, want) {
				t.Errorf("%v, %d entries: got %v, want %v", path, entries, got, want)
			}
		}
	}
}

func TestSearchAllocatesNothing(t *testing.T) {
	s := devicetest.Searcher(t, New(1, Fastest), devicetest.Chain(t, "jha"))
	r := device.Range{Header: zeros(80), Count: 3 * vector.Lanes}
	allocations := testing.AllocsPerRun(20, func() {
		r.Header.Bytes[0]++ // a new job each time
		search(t, s, r)
	})
	if allocations > 0 {
		t.Errorf("%v allocations a range", allocations)
	}
}

func TestProfileCountsTheNoncesOfEachPart(t *testing.T) {
	r := device.Range{Header: zeros(80), Count: 4 * vector.Lanes}
	parts, err := devicetest.Searcher(t, New(1, Fastest), devicetest.Chain(t, "jha")).(device.Profiler).Profile(r)
	if err != nil {
		t.Fatal(err)
	}
	if first := parts[0]; first.Stages[0] != "keccak512" || first.Nonces != r.Count || first.Time <= 0 {
		t.Errorf("the first part is %+v", first)
	}
	if a, b := parts[1].Nonces, parts[2].Nonces; a+b != r.Count || min(a, b) < r.Count/3 {
		t.Errorf("the arms of an even fork took %d and %d of %d nonces", a, b, r.Count)
	}
}

func TestNewOrdersNeedNoCompiling(t *testing.T) {
	for _, name := range []string{"timetravel", "mike"} {
		a := devicetest.Chain(t, name)
		code, err := newCodeCache(a, Interpreter, 1, false)
		if err != nil {
			t.Fatal(err)
		}
		before := len(code.runs)
		for _, known := range algo.AnswersOf(a).Hashes {
			if _, err := code.plan(a.StepsFor(known.Header.Bytes)); err != nil || len(code.runs) != before {
				t.Errorf("%s: %d runs became %d: %v", name, before, len(code.runs), err)
			}
		}
	}
}

func TestAShortRangeDoesNotWaitForALongOne(t *testing.T) {
	a := devicetest.Chain(t, "blake2s")
	s := devicetest.Searcher(t, New(2, Fastest), a)
	short := device.Range{Header: zeros(80), Limit: 1 << 31, First: 7, Count: 40}
	if err := errors.Join(s.Start(device.Range{Header: zeros(80), Count: 1<<32 - 1}), s.Start(short)); err != nil {
		t.Fatal(err)
	}
	result, err := s.Finish()
	if want := devicetest.Hash(a, short); err != nil || result.Overtook != 1 || !slices.Equal(devicetest.Nonces(result), want) {
		t.Errorf("got %+v, %v; want %v from the second range", result, err, want)
	}
}

func TestMisuseIsRefused(t *testing.T) {
	s := devicetest.Searcher(t, New(1, Fastest), devicetest.Chain(t, "blake2s"))
	long := device.Range{Header: zeros(80), Count: 1<<32 - 1}
	refused := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	_, err := s.Finish()
	refused(err, "no unfinished range")
	refused(s.Start(device.Range{Header: zeros(79)}), "80 bytes, not 79")
	for range s.Shape().Depth {
		if err := s.Start(long); err != nil {
			t.Fatal(err)
		}
	}
	refused(s.Start(long), "unfinished ranges")
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	refused(s.Start(long), "closed")
}

func TestRefusedExecutableMemoryMeansTheInterpreter(t *testing.T) {
	path, description := choosePath(Fastest, func() error { return errors.New("the system said no") })
	if path != Interpreter || !strings.HasPrefix(description, "interpreter, because ") {
		t.Errorf("got %v, described as %q", path, description)
	}
}

func TestALimitForAnotherKindOfProcessorIsNone(t *testing.T) {
	fastest, foreign := slices.Max(Paths()), NEON
	if fastest >= NEON {
		foreign = AVX2
	}
	if path, _ := choosePath(foreign, func() error { return nil }); path != fastest {
		t.Errorf("the limit %v gave %v, want %v", foreign, path, fastest)
	}
}

func TestPathsGoByTheirNames(t *testing.T) {
	for _, path := range Paths() {
		if parsed, err := ParsePath(path.String()); parsed != path || err != nil {
			t.Errorf("%v was read as %v: %v", path, parsed, err)
		}
		if detail := New(3, path).Info().Detail; detail != "3 threads, "+paths[path].description {
			t.Errorf("capped at %v, the device is %q", path, detail)
		}
	}
	if _, err := ParsePath("sse2"); err == nil || !strings.Contains(err.Error(), "avx2") {
		t.Errorf("an unknown name gave %v", err)
	}
}

func BenchmarkSearch(b *testing.B) {
	for _, a := range scannedPrograms() {
		b.Run(a.Info().Name, func(b *testing.B) {
			s, r := devicetest.Searcher(b, New(1, Fastest), a), device.Range{Header: algo.AnswersOf(a).Scans[0].Header, Count: 64 * vector.Lanes}
			for b.Loop() {
				search(b, s, r)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(r.Count), "ns/hash")
		})
	}
}
