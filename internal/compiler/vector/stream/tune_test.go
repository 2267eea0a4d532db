package stream

import (
	"math/rand/v2"
	"testing"
	"time"
)

// work lets every thread run once, with up to 10% of noise, and returns the last one's kernel.
func work(t *tuner, random *rand.Rand, times []time.Duration) (kernel int) {
	chosen := make([]int, t.threads)
	for i := range chosen {
		chosen[i] = t.choose()
	}
	for _, kernel = range chosen {
		t.report(kernel, times[kernel]*time.Duration(100+random.IntN(10)))
	}
	return kernel
}

func TestTheFastestKernelIsChosenAndLaterTriedAgain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, threads := range []int{1, 4, 16} {
		tuner := newTuner(4, threads)
		for want, times := range [][]time.Duration{{90, 100, 140, 200}, {200, 100, 105, 150}, {200, 120, 100, 104}} {
			for range 4 * rounds {
				work(tuner, random, times)
			}
			if got := work(tuner, random, times); got != want || len(tuner.left) != 1 {
				t.Errorf("%d threads, times %v: kernel %d runs, of %v", threads, times, got, tuner.left)
			}
			tuner.chosenAt = tuner.chosenAt.Add(-2 * retrial)
		}
	}
}

func TestASteadyKernelBeatsOneThatIsQuickerHalfOfTheTime(t *testing.T) {
	random, tuner := rand.New(rand.NewPCG(1, 2)), newTuner(2, 4)
	for round := range rounds {
		for range 2 {
			work(tuner, random, []time.Duration{[]time.Duration{40, 200}[round%2], 60})
		}
	}
	if got := tuner.choose(); got != 1 || len(tuner.left) != 1 {
		t.Errorf("kernel %d runs, of %v", got, tuner.left)
	}
}

func TestOnlyAKernelThatSlowsDownIsTriedAgainSooner(t *testing.T) {
	for _, c := range []struct {
		name  string
		later []time.Duration
		after time.Duration
		want  int
	}{
		{"another is faster now", []time.Duration{100, 50}, 2 * soonest, 0},
		{"just after the trial", []time.Duration{800, 220}, 0, 0},
		{"the cache is taken", []time.Duration{800, 220}, 2 * soonest, 1},
	} {
		random, tuner := rand.New(rand.NewPCG(1, 2)), newTuner(2, 4)
		for range 4 * rounds {
			work(tuner, random, []time.Duration{100, 200})
		}
		tuner.chosenAt = tuner.chosenAt.Add(-c.after)
		for range 4 * rounds {
			work(tuner, random, c.later)
		}
		if got := tuner.choose(); got != c.want {
			t.Errorf("%s: kernel %d runs", c.name, got)
		}
	}
}
