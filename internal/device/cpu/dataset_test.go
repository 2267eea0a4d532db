package cpu

import (
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"adit/internal/algo"
	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/algo/vectors"
	"adit/internal/compiler/ir"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/work"
)

var fullSize = flag.String("full-size", "", "check this algorithm's last known answers on their real dataset, which takes minutes")

func small(t testing.TB, name string) *algo.Algorithm {
	return devicetest.Small(devicetest.Algorithm(t, name))
}

func programAt(t testing.TB, a *algo.Algorithm, height uint64) (*chain.Chain, device.Range) {
	t.Helper()
	r := device.Range{Header: work.Header{Bytes: a.Sample().Bytes, Height: height}, Limit: 1 << 31, First: 1000, Count: 21}
	p, err := a.Program(r.Header)
	if err != nil {
		t.Fatal(err)
	}
	return p.(*chain.Chain), r
}

func TestGeneratedDatasetsAgreeWithTheHost(t *testing.T) {
	// These two have every operation and every kind of fetch.
	samples := []string{"meowpow", "fishhash"}
	for _, a := range algo.All() {
		if _, ok := a.Family.(family.Generated); !ok {
			continue
		}
		t.Run(a.Name, func(t *testing.T) {
			p, r := programAt(t, devicetest.Small(a), a.Sample().Height)
			want := devicetest.Hash(p, r)
			for _, path := range Paths() {
				if *exhaustive || path == slices.Max(Paths()) || path <= AVX2 && slices.Contains(samples, a.Name) {
					if got := search(t, devicetest.Searcher(t, New(2, path), p), r); !slices.Equal(got, want) {
						t.Errorf("%v: got %v, want %v", path, got, want)
					}
				}
			}
		})
	}
}

func TestFullSizeDatasetGivesKnownAnswers(t *testing.T) {
	if *fullSize == "" {
		t.Skip("it needs -full-size")
	}
	a, d := devicetest.Algorithm(t, *fullSize), New(0, Fastest)
	rows := vectors.DatasetPows(a.Name)
	var name string
	for _, row := range slices.Backward(rows) {
		p, r := programAt(t, a, row.Height)
		r.Header.Bytes = row.Header
		dataset := p.DatasetFor(r.Header)
		if name != "" && dataset.Recipe.Name != name {
			continue
		}
		name = dataset.Recipe.Name
		began := time.Now()
		if err := device.ExpectTop(devicetest.Searcher(t, d, p), p, algo.KnownHash{Header: r.Header, Hash: row.Hash}); err != nil {
			t.Errorf("height %d: %v", row.Height, err)
		}
		t.Logf("%s, %d MiB, height %d: %v", name, dataset.Bytes()>>20, row.Height, time.Since(began))
	}
}

func TestADatasetOutlastsItsProgramUntilAReset(t *testing.T) {
	a, d := small(t, "meowpow"), New(1, Fastest).(*processor)
	var held []*madeDataset
	for _, height := range []uint64{5, 6} {
		p, r := programAt(t, a, height)
		d.Prepare(p, r.Header)
		d.Prepare(p, r.Header)
		prepared := slices.Clone(d.prepared)
		s, err := d.Load(p)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(prepared, []*codeCache{s.(*searcher).codeCache}) || len(d.prepared) > 0 {
			t.Errorf("height %d was not loaded from what was prepared", height)
		}
		if got, want := search(t, s, r), devicetest.Hash(p, r); !slices.Equal(got, want) {
			t.Errorf("height %d: got %v, want %v", height, got, want)
		}
		held = append(held, d.datasets.held)
		_ = s.Close()
	}
	if held[0] != held[1] {
		t.Error("the epoch's dataset was made again")
	}
	if err := d.Reset(); err != nil || held[0].memory.Bytes != nil {
		t.Errorf("the reset kept the memory: %v", err)
	}
}

// The second range replaces the table that the first may still be reading.
func TestQueuedRangesReadTheirOwnTables(t *testing.T) {
	a := small(t, "autolykos2")
	p, first := programAt(t, a, 100)
	_, second := programAt(t, a, 101)
	s := devicetest.Searcher(t, New(1, Fastest), p)
	if err := errors.Join(s.Start(first), s.Start(second)); err != nil {
		t.Fatal(err)
	}
	for _, r := range []device.Range{first, second} {
		result, err := s.Finish()
		if got, want := devicetest.Nonces(result), devicetest.Hash(p, r); err != nil || !slices.Equal(got, want) {
			t.Errorf("height %d: got %v, %v; want %v", r.Header.Height, got, err, want)
		}
	}
}

func TestADatasetThatDoesNotFitIsRefusedWithItsSize(t *testing.T) {
	withSpareMemory(t, 1<<30)
	p, r := programAt(t, devicetest.Algorithm(t, "fishhash"), 0)
	err := devicetest.Searcher(t, New(1, Fastest), p).Start(r)
	if want := "needs 4608 MiB, and 1024 MiB can be had"; !errors.Is(err, device.ErrTooSmall) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

// A watchedSource says when a device asks for the source of its dataset.
type watchedSource struct {
	chain.DatasetSource
	asked chan struct{}
}

func (s watchedSource) For(h work.Header) *ir.Dataset {
	d := s.DatasetSource.For(h)
	recipe := *d.Recipe
	recipe.Source = func() *ir.Dataset {
		close(s.asked)
		return d.Light()
	}
	return &ir.Dataset{Params: d.Params, Recipe: &recipe}
}

// The whole table would take the interpreter many minutes.
func TestMakingADatasetCanBeStopped(t *testing.T) {
	withSpareMemory(t, 1<<30)
	c := devicetest.Algorithm(t, "autolykos2").Family.(family.Generated).Small(256 << 20)
	p, r := programAt(t, &algo.Algorithm{Family: c}, 1)
	for _, cause := range []error{errClosed, errReset} {
		d, source := New(1, Interpreter), watchedSource{p.Dataset, make(chan struct{})}
		s := devicetest.Searcher(t, d, &chain.Chain{Spec: p.Spec, Steps: p.Steps, Generator: p.Generator, Dataset: source})
		started := make(chan error)
		go func() { started <- s.Start(r) }()
		<-source.asked
		stop := map[error]func() error{errClosed: s.Close, errReset: d.Reset}[cause]
		if err := errors.Join(stop(), <-started); !errors.Is(err, cause) {
			t.Errorf("got %v, want %v", err, cause)
		}
	}
}

// A new period's program should load in well under a second.
func BenchmarkLoadProgPoW(b *testing.B) {
	a := small(b, "kawpow")
	for _, path := range []Path{AVX2, Fastest} {
		b.Run(path.String(), func(b *testing.B) {
			for height := uint64(0); b.Loop(); height += 3 {
				p, _ := programAt(b, a, height)
				s, err := New(1, path).Load(p)
				if err != nil {
					b.Fatal(err)
				}
				_ = s.Close()
			}
		})
	}
}
