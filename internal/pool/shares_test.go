package pool

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"adit/internal/algo/family"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/rig/miner"
	"adit/internal/rig/status"
)

// mine starts the world with a real miner on a fake card, and returns a function that stops the miner.
func (w *world) mine(card *devicetest.Fake) (stop func() miner.Stats) {
	m := miner.New(miner.Config{Algorithm: w.configs[0].Algorithm, Log: w.options.Log})
	m.Add(miner.Assignment{Device: card}, "")
	ctx, cancel := context.WithCancel(w.t.Context())
	ended := make(chan error)
	go func() { ended <- m.Run(ctx) }()
	time.Sleep(time.Second) // for the self-test
	w.sink, w.options.ProtocolDump = m.Offer, false
	w.start()
	return func() miner.Stats {
		cancel()
		if err := <-ended; err != nil {
			w.t.Fatal(err)
		}
		return m.Stats()
	}
}

// headersOf counts the headers that a card hashed, and fails if it hashed any nonce of one twice.
func headersOf(t *testing.T, card *devicetest.Fake) int {
	reached := map[string]uint64{}
	for _, r := range card.Ranges {
		if uint64(r.First) < reached[string(r.Header.Bytes)] {
			t.Fatalf("header %x was hashed again from nonce %d", r.Header.Bytes, r.First)
		}
		reached[string(r.Header.Bytes)] = uint64(r.First) + uint64(r.Count)
	}
	return len(reached)
}

func TestANonceRangeThatRunsOutIsNeverHashedAgain(t *testing.T) {
	const everySecond, lasting = 10, 3 // headers, seconds
	const rolling = `"result":{"version-rolling":true,"version-rolling.mask":"00006000"}`
	for name, c := range map[string]struct {
		size       int
		extensions map[string]string
		headers    int
	}{
		"with the extranonce subscription refused": {4, map[string]string{"mining.extranonce.subscribe": `"error":[20,"Not supported."]`}, everySecond * lasting},
		"with it ignored":                          {1, nil, everySecond * lasting},
		"with versions in place of extranonce2":    {0, map[string]string{"mining.configure": rolling}, 4},
		"with no room at all":                      {0, nil, 1},
	} {
		inWorld(t, name, 1, func(w *world) {
			w.pools[0].size, w.pools[0].extensions = c.size, c.extensions
			card := &devicetest.Fake{Rate: 0.99 * everySecond * device.NonceSpace}
			stop := w.mine(card)
			time.Sleep(lasting*time.Second - 2*step)
			w.pools[0].broadcast(w.pools[0].notify(true)) // the same job once more
			time.Sleep(2 * step)
			stop()
			if got := headersOf(w.t, card); got != c.headers || strings.Contains(w.logged(), "waiting for a new job") != (c.size == 0) {
				w.t.Errorf("%d headers were hashed, not %d:\n%s", got, c.headers, w.logged())
			}
		})
	}
}

func TestAtATinyDifficultyEveryShareIsSentOnce(t *testing.T) {
	for name, difficulty := range map[string]float64{"every hash is a share": 1e-15, "one in four is": 4.0 / (1 << 32)} {
		inWorld(t, name, 1, func(w *world) {
			w.pools[0].difficulty = difficulty
			card := &devicetest.Fake{Rate: 2000, Find: devicetest.Hash}
			stop := w.mine(card)
			time.Sleep(time.Second)
			stats := stop()

			shares, record := w.pools[0].shares, w.Status().Pools[0]
			distinct := len(slices.Compact(slices.Sorted(slices.Values(shares))))
			if distinct != len(shares) || stats.Shares != (status.Shares{Accepted: distinct}) || record.Shares != stats.Shares {
				w.t.Errorf("the pool got %d shares, %d distinct; the miner counts %v and the manager %v", len(shares), distinct, stats.Shares, record.Shares)
			}
			if math.Abs(stats.MeanRate()/card.Rate-1) > 0.01 || math.Abs(stats.AcceptedWork/float64(stats.Hashes)-1) > 0.15 {
				w.t.Errorf("rate %g; %d hashes, and shares for %g", stats.MeanRate(), stats.Hashes, stats.AcceptedWork)
			}
		})
	}
}

func TestADifficultyCutAppliesFromTheNextJob(t *testing.T) {
	for name, cut := range map[string]string{
		"by set_difficulty": `{"method":"mining.set_difficulty","params":[0.5]}`,
		"by set_target":     `{"method":"mining.set_target","params":["00000001fffe` + strings.Repeat("0", 52) + `"]}`,
	} {
		for _, clean := range []bool{false, true} {
			inWorld(t, name, 1, func(w *world) {
				card := &devicetest.Fake{Rate: 1e9}
				stop := w.mine(card)
				w.pools[0].broadcast(cut)
				time.Sleep(time.Second)
				w.pools[0].newJob(clean)
				time.Sleep(time.Second)
				stop()

				first := string(card.Ranges[0].Header.Bytes)
				for _, r := range card.Ranges {
					if old := string(r.Header.Bytes) == first; old != (r.Limit == 0) {
						w.t.Fatalf("a range has the limit %d; of the old job: %t", r.Limit, old)
					}
				}
				if headersOf(w.t, card) != 2 || w.Status().Pools[0].Difficulty != 0.5 {
					w.t.Errorf("%d headers; %+v", headersOf(w.t, card), w.Status())
				}
			})
		}
	}
}

func TestOfJobsWithTheSameNtimeTheLastIsMined(t *testing.T) {
	firstNonce := func(_ family.Program, r device.Range) []uint32 { return []uint32{r.First} }
	for _, burst := range []int{1, 2, 500} {
		inWorld(t, fmt.Sprint(burst, " at once"), 1, func(w *world) {
			p := w.pools[0]
			p.difficulty = 1e-15
			stop := w.mine(&devicetest.Fake{Rate: 1e4, Find: firstNonce})
			w.pass(step)
			before := len(p.shares)
			for range burst {
				p.newJob(true)
			}
			w.pass(3 * step)
			stats := stop()

			last := fmt.Sprint(1+burst, " ")
			if after := p.shares[before:]; len(after) < 5 || slices.ContainsFunc(after, func(s string) bool { return !strings.HasPrefix(s, last) }) {
				w.t.Errorf("after the clean jobs the pool got %q", after)
			}
			if stats.Takeovers == 0 || stats.TakeoverLongest > 25*time.Millisecond {
				w.t.Errorf("%d takeovers, the longest %v", stats.Takeovers, stats.TakeoverLongest)
			}
		})
	}
}
