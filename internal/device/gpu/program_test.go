package gpu

import (
	"runtime"
	"sync"
	"testing"
	"weak"

	"adit/internal/algo"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/device/nvidia/cuda/cudatest"
	"adit/internal/diskcache"
)

func loadOnAll(t *testing.T, devices []device.Device, name string) []device.Searcher {
	a, searchers := devicetest.Algorithm(t, name).Usual(), make([]device.Searcher, len(devices))
	var loading sync.WaitGroup
	for i, d := range devices {
		loading.Go(func() {
			var err error
			if searchers[i], err = d.Load(a); err != nil {
				t.Error(err)
			}
		})
	}
	loading.Wait()
	return searchers
}

// A countingCard loads nothing, since twelve emulators would each parse every kernel.
type countingCard struct{ *cudatest.Card }

type countingContext struct{ cuda.Context }

func (c countingCard) Open() (cuda.Context, error) {
	ctx, err := c.Card.Open()
	return countingContext{ctx}, err
}

func (countingContext) Load(_ []byte, _ string, threads, _ int) (cuda.Function, error) {
	return cuda.Function{Threads: threads, ResidentBlocks: 1}, nil
}

func TestEachKernelIsCompiledOnceForEachKindOfCard(t *testing.T) {
	for _, c := range []struct {
		algorithm      string
		kinds, kernels int
	}{
		{"x16rv2", 1, 33}, // each of 16 stages on a header and on a digest, and the comparison
		{"equihash", 2, 11},
		{"blake2s", 3, 1},
	} {
		t.Run(c.algorithm, func(t *testing.T) {
			t.Parallel()
			var cards []cuda.Card
			for i := range 12 {
				cards = append(cards, countingCard{cudatest.NewCard([]int{86, 89, 75}[i%c.kinds], 64<<10)})
			}
			devices := Rig(cards, diskcache.Dir{})
			for _, d := range devices {
				d.(*Device).probes = false
			}
			first := loadOnAll(t, devices, c.algorithm)
			again := loadOnAll(t, devices, c.algorithm) // as after a fault
			compilations := 0
			for i, card := range cards {
				compilations += card.(countingCard).Compilations()
				if s, ok := again[i].(*searcher); ok && s.planner != first[i%c.kinds].(*searcher).planner {
					t.Errorf("card %d has a program of its own", i)
				}
			}
			if compilations != c.kinds*c.kernels {
				t.Errorf("%d compilations, want %d", compilations, c.kinds*c.kernels)
			}
		})
	}
}

func TestChangesOfAlgorithmFreeTheOldKernels(t *testing.T) {
	devices := Rig([]cuda.Card{cudatest.NewCard(86, 99<<10)}, diskcache.Dir{})
	old := weak.Make(loadOnAll(t, devices, "blake2s")[0].(*searcher).planner)
	for _, name := range []string{"blakecoin", "blake", "blake2b", "sha256d"}[:keptPrograms] {
		loadOnAll(t, devices, name)
	}
	runtime.GC()
	if old.Value() != nil {
		t.Error("they are still held")
	}
	runtime.KeepAlive(devices)
}

// Cards share a planner without a lock, so a job must find all of its units there.
func TestGhostRiderHasAKernelForEveryBlock(t *testing.T) {
	a := devicetest.Chain(t, "ghostrider")
	p := newPlanner(a, h100, cuts{})
	before := len(p.units)
	for _, known := range algo.AnswersOf(a).Hashes {
		if p.planFor(device.Range{Header: known.Header}); len(p.units) != before {
			t.Fatalf("%x: %d units became %d", known.Header.Bytes, before, len(p.units))
		}
	}
}
