package pool

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"adit/internal/algo/family"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/pool/dialect"
	"adit/internal/pool/localpool"
	"adit/internal/report"
	"adit/internal/rig/miner"
	"adit/internal/rig/status"
)

var (
	soakFor  = flag.Duration("soak", 0, "run TestSoak for this long, and not only through each fault once")
	soakSeed = flag.Uint64("soak-seed", 1, "choose TestSoak's faults by this")
)

// usage is what the process holds.
type usage struct{ Goroutines, Descriptors, HeapKiB int }

// calm waits for a second in which only the preferred pool is connected.
func calm(t *testing.T, m *Manager) {
	for began, since := time.Now(), time.Now(); time.Since(since) < time.Second; time.Sleep(step) {
		m.update(func() {
			if m.stateOf(m.upstreams[0]) != status.PoolMining || m.upstreams[1].disconnect != nil {
				since = time.Now()
			}
			if m.upstreams[0].unpaid > 0 && m.upstreams[0].latest == nil {
				m.upstreams[0].retryNow() // its pause would be minutes
			}
		})
		if time.Since(began) > time.Minute {
			t.Fatalf("the preferred pool was not returned to: %+v", m.Status())
		}
	}
}

// calmUsage takes the least of several readings, since shares come and go.
func calmUsage(t *testing.T, m *Manager) usage {
	calm(t, m)
	least := usage{1e9, 1e9, 1e9}
	for range 10 {
		time.Sleep(step)
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		descriptors, err := os.ReadDir("/proc/self/fd")
		if err != nil {
			t.Fatal(err)
		}
		least = usage{min(least.Goroutines, runtime.NumGoroutine()), min(least.Descriptors, len(descriptors)), min(least.HeapKiB, int(memory.HeapAlloc>>10))}
	}
	return least
}

func TestSoak(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it counts descriptors in /proc")
	}
	a := devicetest.Algorithm(t, "blake2s")
	pools := []*chaosPool{startChaosPool(t, a), startChaosPool(t, a)}
	var configs []Config
	for _, p := range pools {
		configs = append(configs, Config{URL: "stratum+tcp://" + p.relay.Addr().String(), Algorithm: a})
	}
	options := DefaultOptions(len(pools))
	options.RetryPause, options.Timeout = time.Second, soakTimeout
	var output valve
	var queues report.Queues
	options.Log = report.LogTo(queues.Add("the output", report.Lines(&output, slog.LevelDebug)))
	manager, err := New(Plan{Pools: configs, Options: options, Dialects: dialect.All(nil)})
	if err != nil {
		t.Fatal(err)
	}

	var found atomic.Int64
	card := &devicetest.Fake{Rate: 2000}
	card.Find = func(p family.Program, r device.Range) []uint32 {
		card.Ranges = nil // or the fake's own record would be the leak
		nonces := devicetest.Hash(p, r)
		found.Add(int64(len(nonces)))
		return nonces
	}
	m := miner.New(miner.Config{Algorithm: a, Log: options.Log})
	m.Add(miner.Assignment{Device: card}, "")
	mining, stopMining := context.WithCancel(t.Context())
	connected, disconnect := context.WithCancel(t.Context())
	defer disconnect()
	defer stopMining()
	ended := make(chan error, 2)
	go func() { ended <- m.Run(mining) }()
	go func() { ended <- manager.Run(connected, m.Offer) }()

	began, random, inflicted := time.Now(), rand.New(rand.NewPCG(*soakSeed, 0)), map[string]int{}
	usages := []usage{calmUsage(t, manager)}
	for len(usages) == 1 || time.Since(began) < *soakFor {
		output.Lock()
		for _, fault := range shuffledFaults(random) {
			inflicted[fault]++
			faults[fault](pools[manager.Status().Current], random)
			time.Sleep(between(random, 0, time.Second))
		}
		before := m.Stats().Shares.Accepted
		calm(t, manager)
		if m.Stats().Shares.Accepted == before {
			t.Error("nothing was accepted while the output was blocked")
		}
		output.Unlock()
		queues.Flush()
		usages = append(usages, calmUsage(t, manager))
	}
	stopMining()
	err = <-ended
	disconnect()
	if err := errors.Join(err, <-ended); err != nil {
		t.Fatal(err)
	}

	t.Logf("seed %d, %v: faults %v", *soakSeed, time.Since(began).Round(time.Second), inflicted)
	checkShares(t, int(found.Load()), m.Stats(), pools)
	t.Logf("after each round: %+v", usages)
	// The heap may grow by what the miner remembers of its last jobs.
	first := usages[0]
	if slices.ContainsFunc(usages, func(u usage) bool {
		return u.Goroutines > first.Goroutines+2 || u.Descriptors > first.Descriptors || u.HeapKiB > first.HeapKiB+2048
	}) {
		t.Error("the process has grown")
	}
}

func checkShares(t *testing.T, found int, stats miner.Stats, pools []*chaosPool) {
	var judged localpool.Verdicts
	var refused int
	for _, p := range pools {
		v := p.Verdicts()
		p.mu.Lock()
		refused += p.refused
		p.mu.Unlock()
		judged = localpool.Verdicts{
			Accepted: judged.Accepted + v.Accepted, Stale: judged.Stale + v.Stale, Duplicate: judged.Duplicate + v.Duplicate, Invalid: judged.Invalid + v.Invalid,
		}
	}
	s := stats.Shares
	t.Logf("found %d: %d accepted, %d rejected, %d late, %d withheld, %d unanswered; the pools count %+v",
		found, s.Accepted, s.Rejected, s.Late, s.Withheld, s.Unanswered, judged)
	if judged.Duplicate+judged.Invalid+stats.Shares.Invalid > 0 || s.Rejected > refused {
		t.Error("there were duplicate or invalid shares")
	}
	unheard := judged.Accepted + judged.Stale + refused - s.Judged()
	if s.Accepted == 0 || s.Judged()+s.Withheld+s.Unanswered != found || unheard < 0 || unheard > s.Unanswered {
		t.Error("the shares are not all accounted for")
	}
}
