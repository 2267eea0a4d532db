package cli

import (
	"context"
	"math"
	"slices"
	"time"

	"adit/internal/algo"
	"adit/internal/algo/chain"
	"adit/internal/compiler/scalar"
	"adit/internal/device"
	"adit/internal/pool/localpool"
	"adit/internal/rig/status"
	"adit/internal/work"
)

// A demoPool paces its jobs and its shares to suit the algorithm and the devices.
type demoPool struct {
	*localpool.Pool
	algorithm       *algo.Algorithm
	sample          work.Header
	difficulty      float64
	jobInterval     time.Duration
	sharesPerSecond float64
}

func listenForDemo(a *algo.Algorithm, sample work.Header, small bool) (*demoPool, error) {
	// A share in 2^32 hashes floods no device, and lasts only until the rate is known.
	difficulty := difficultyOf(a, device.NonceSpace)
	jobInterval, sharesPerSecond := demoPace(a, sample, small)
	p, err := localpool.Listen(localpool.Config{Algorithm: a, Dataset: sample.Dataset, Height: sample.Height, Difficulty: difficulty})
	return &demoPool{p, a, sample, difficulty, jobInterval, sharesPerSecond}, err
}

// demoPace gives shares the time to be found, and checked by both sides, before their job ends.
func demoPace(a *algo.Algorithm, h work.Header, small bool) (jobInterval time.Duration, sharesPerSecond float64) {
	const usualShares, checkingPart = 2, 0.25
	switch {
	case h.Dataset != nil && h.Dataset.Entries() > demoEntries: // each block copies it
		return 30 * time.Second, usualShares
	case small: // a CPU takes seconds to compile a block's program
		return 30 * time.Second, usualShares
	case a.IsGenerated():
		return 5 * time.Second, usualShares
	case a.Usual().Info().Slow: // a range takes most of a second, and a check may take several
		if c, ok := a.Usual().(*chain.Chain); ok {
			c.Prepare(scalar.Native)
		}
		began := time.Now()
		_, _ = a.Hash(scalar.Native, h) // mining reports what fails
		return 30 * time.Second, min(usualShares, checkingPart/time.Since(began).Seconds())
	}
	return time.Second, usualShares
}

// makeBlocks brings a block at each interval, unless the nth group has hardly hashed since the last. A block may cost a
// program or a dataset, and a slow device would do nothing else.
func (p *demoPool) makeBlocks(ctx context.Context, rig status.Source, n int) {
	const steps = 10 // in an interval
	var waited, hashed int
	var lastHashes uint64
	for tick := time.Tick(p.jobInterval / steps); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		hashes, _ := progressOf(rig.Snapshot(), n)
		if hashes != lastHashes {
			hashed++
		}
		lastHashes, waited = hashes, waited+1
		if waited >= steps && hashed >= steps/2 {
			p.NextBlock()
			waited, hashed = 0, 0
		}
	}
}

// followRate keeps the difficulty near the one that gives the nth group its shares a second. A change ends the job and
// loses the shares of the ranges under way, so it waits for two measurements that agree.
func (p *demoPool) followRate(ctx context.Context, rig status.Source, n int) {
	const period = 200 * time.Millisecond
	var lastHashes uint64
	var lastRate float64
	for tick := time.Tick(period); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		hashes, rate := progressOf(rig.Snapshot(), n)
		if hashes == lastHashes || rate == 0 {
			continue
		}
		steady := math.Abs(lastRate/rate-1) < 0.25
		lastHashes, lastRate = hashes, rate
		ideal := difficultyOf(p.algorithm, max(rate/p.sharesPerSecond, 1))
		if steady && (ideal > 2*p.difficulty || ideal < p.difficulty/2) {
			p.difficulty = twoDigits(ideal)
			p.SetDifficulty(p.difficulty)
		}
	}
}

// progressOf is that of the nth group, and none until the devices are found.
func progressOf(s status.Snapshot, n int) (hashes uint64, rate float64) {
	groups := s.AllGroups()
	if n >= len(groups) {
		return 0, 0
	}
	for _, d := range s.Devices {
		if slices.Contains(groups[n].Devices, d.ID) {
			hashes += d.Hashes
		}
	}
	return hashes, groups[n].Rate
}

// difficultyOf is the difficulty at which a share takes about so many hashes.
func difficultyOf(a *algo.Algorithm, hashes float64) float64 {
	return hashes / device.NonceSpace * a.DifficultyFactor
}

// twoDigits rounds a number to two significant digits.
func twoDigits(x float64) float64 {
	scale := math.Pow10(1 - int(math.Floor(math.Log10(x))))
	return math.Round(x*scale) / scale
}
