package gpu_test

import (
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/algo/chain"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/gpu"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/device/nvidia/cuda/cudatest"
)

// resuming makes every kernel with a global scratch resumable.
func resuming(card *cudatest.Card) *gpu.Device {
	d := gpu.New(0, card)
	d.Target.LongHash = 1
	return d
}

// slowCard takes a second over each launch, so that the host cuts them down to single steps.
func slowCard(sharedBytes int, launches *atomic.Int32) *cudatest.Card {
	card := cudatest.NewCard(86, sharedBytes)
	card.Fault = func() error {
		launches.Add(1)
		time.Sleep(time.Second)
		return nil
	}
	return card
}

func TestALongHashIsResumed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		a           *chain.Chain
		memoryBytes uint64
		count       uint32
		sharedKiB   int
	}{
		{smallCryptoNight(t, 76), 1 << 30, 24, 99},
		{smallArgon2d(1), 1 << 30, 19, 20},                    // whose lanes share a nonce
		{devicetest.Chain(t, "scrypt:6"), 1200 << 10, 70, 20}, // with a lookup gap, and in two batches
	} {
		var launches atomic.Int32
		card := slowCard(c.sharedKiB<<10, &launches)
		card.MemoryBytes = c.memoryBytes
		synctest.Test(t, func(t *testing.T) {
			expectAsOnTheCPU(t, devicetest.Searcher(t, resuming(card), c.a), c.a, c.a.Sample(), c.count)
		})
		if launches.Load() < 30 {
			t.Errorf("%s took only %d launches", c.a.Name, launches.Load())
		}
		t.Run("ptxas", func(t *testing.T) { card.Assemble(t, mostSpilled) })
	}
}

func TestAResumedRangeEndsAtAFaultOrAtClose(t *testing.T) {
	t.Parallel()
	a, card := devicetest.Chain(t, "scrypt:14"), cudatest.NewCard(86, 20<<10)
	r := device.Range{Header: a.Sample(), Count: 1}
	s, err := gpu.New(0, card).Load(a)
	if err != nil {
		t.Fatal(err)
	}
	var launches atomic.Int32
	fault := errors.New("illegal address")
	card.Fault = func() error {
		if launches.Add(1) == 2 {
			return fault
		}
		return nil
	}
	if err := s.Start(r); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Finish(); !errors.Is(err, fault) {
		t.Errorf("got %v", err)
	}
	if err := errors.Join(s.Start(r), s.Close()); err != nil || launches.Load() > 6 {
		t.Errorf("%d launches, error %v", launches.Load(), err)
	}
}

// A timedCard notes the longest wait for a stream, which is at least about its longest launch.
type timedCard struct {
	cuda.Card
	longest *atomic.Int64
}

type timedContext struct {
	cuda.Context
	longest *atomic.Int64
}

func (c timedCard) Open() (cuda.Context, error) {
	ctx, err := c.Card.Open()
	return timedContext{ctx, c.longest}, err
}

func (c timedContext) Poll(s cuda.Stream) error { return c.Wait(s) }

func (c timedContext) Wait(s cuda.Stream) error {
	began := time.Now()
	err := c.Context.Wait(s)
	for took, old := int64(time.Since(began)), c.longest.Load(); took > old && !c.longest.CompareAndSwap(old, took); {
		old = c.longest.Load()
	}
	return err
}

// BenchmarkLongestLaunch runs at the highest intensity on a real card. No launch should take a second.
func BenchmarkLongestLaunch(b *testing.B) {
	cards, err := cuda.Cards()
	if err != nil {
		b.Skip(err)
	}
	for _, name := range []string{"sha256d", "gostcoin", "x17", "scrypt", "scrypt:11", "scrypt:14", "cryptonight", "scrypt-jane:21"} {
		b.Run(name, func(b *testing.B) {
			a, card := devicetest.Chain(b, name), timedCard{cards[0], new(atomic.Int64)}
			s := devicetest.Searcher(b, gpu.New(0, card), a)
			var err error
			if s.Shape().Latency > 10*time.Second { // one range would take a minute, so it is only begun
				r := device.Range{Header: a.Sample(), Count: s.Shape().Granule}
				err = errors.Join(s.Start(r), s.Start(r))
				time.Sleep(3 * time.Second)
			} else {
				_, err = device.Bench(b.Context(), s, a, a.Sample(), time.Second/2, 1<<31)
			}
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(card.longest.Load())/1e6, "ms/launch")
		})
	}
}
