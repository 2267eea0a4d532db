package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/netip"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"adit/internal/algo"
	"adit/internal/algo/chain"
	"adit/internal/cli/config"
	"adit/internal/compiler/scalar"
	"adit/internal/device"
	"adit/internal/pool"
	"adit/internal/pool/localpool"
	"adit/internal/rig"
	"adit/internal/rig/miner"
	"adit/internal/work"
)

// demoPace gives shares the time to be found, and checked by both sides, before their job ends.
func demoPace(a *algo.Algorithm, h work.Header) (jobInterval time.Duration, sharesPerSecond float64) {
	const usualShares, checkingPart = 2, 0.25
	switch {
	case h.Dataset != nil && h.Dataset.Entries() > demoEntries: // each block copies it
		return 30 * time.Second, usualShares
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

func (a *app) demoCommand() *cobra.Command {
	s := config.Default(nameChecks)
	s.Algorithm, s.TimeLimit, s.API.Address = "gostcoin", 10*time.Second, netip.AddrPort{}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Mine on a built-in pool on loopback, with nothing to set up",
		Args:  onlyOptions,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.demo(cmd.Context(), s) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	addAlgorithm(flags, &s.Algorithm)
	flags.Var(config.Seconds(&s.TimeLimit, 0, config.MaxSeconds), "time-limit", "stop this long after hashing starts; 0 is never")
	s.AddFlags(flags, config.Listed("Devices", "Output", "Monitoring")...)
	s.AddFlags(flags, "max-temp", "resume-temp")
	s.AddFlags(flags, scratchpadFlags...)
	return cmd
}

func (a *app) demo(ctx context.Context, s *config.Settings) error {
	algorithm, err := lookUpAlgorithm(s.Algorithm)
	if err == nil {
		// By today's date a schedule would make each share take seconds to check, so its first program stands in.
		if first, err := algo.Lookup(algorithm.Usual().Info().Name); err == nil && first.Family != algorithm.Family {
			algorithm = first
		}
		s.Algorithm = algorithm.Name
		err = cmp.Or(s.Settle(), checkAccess(s))
	}
	if err != nil {
		return err
	}
	out, err := a.openOutput(s)
	if err != nil {
		return err
	}
	defer out.close()
	sample, err := sampleHeader(ctx, algorithm, s, demoEntries, out.log)
	if err != nil {
		return out.record(err)
	}
	s.Connection.Proxy = "" // it was for the scratchpad, and cannot reach this loopback

	// A share in 2^32 hashes floods no device, and lasts only until the rate is known.
	difficulty := difficultyOf(algorithm, device.NonceSpace)
	jobInterval, sharesPerSecond := demoPace(algorithm, sample)
	p, err := localpool.Listen(localpool.Config{Algorithm: algorithm, Dataset: sample.Dataset, Difficulty: difficulty, JobInterval: jobInterval})
	if err != nil {
		return fmt.Errorf("cannot open the demo's pool: %w", err)
	}
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { p.Serve(serving) })
	out.log.Infof("This is a demo: the pool runs inside adit, its blocks are made up, and nothing is earned")

	s.Pools = []config.Pool{{Config: pool.Config{URL: "stratum+tcp://" + p.Address(), User: "demo", Name: "built-in demo pool"}}}
	r, err := a.newSession(ctx, s, demoScratchpad(sample), out.log)
	if err != nil {
		return err
	}
	return r.run(ctx, out, func(ctx context.Context) { followRate(ctx, p, r.Rig, algorithm, difficulty, sharesPerSecond) })
}

// followRate keeps the pool's difficulty near the one that gives so many shares a second. A change ends the job
// and loses the shares of the ranges under way, so it waits for two measurements that agree.
func followRate(ctx context.Context, p *localpool.Pool, r *rig.Rig, a *algo.Algorithm, difficulty, sharesPerSecond float64) {
	const period = 200 * time.Millisecond
	var last miner.Stats
	for tick := time.Tick(period); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		stats := r.Stats()
		if stats.Hashes == last.Hashes {
			continue
		}
		steady := math.Abs(last.MeanRate()/stats.MeanRate()-1) < 0.25
		last = stats
		ideal := difficultyOf(a, max(stats.MeanRate()/sharesPerSecond, 1))
		if steady && (ideal > 2*difficulty || ideal < difficulty/2) {
			difficulty = twoDigits(ideal)
			p.SetDifficulty(difficulty)
		}
	}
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
