package cli

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"adit/internal/device"
	"adit/internal/localpool"
	"adit/internal/miner"
	"adit/internal/stratum"
)

const demoSharesPerSecond = 4

func (a *app) demoCommand() *cobra.Command {
	o := defaultMiningOptions()
	o.algorithm, o.timeLimit = "gostcoin", 10*time.Second
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Mine on a built-in pool on loopback, with nothing to set up",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.demo(cmd.Context(), o) },
	}
	o.addFlags(cmd.Flags())
	return cmd
}

func (a *app) demo(ctx context.Context, o *miningOptions) error {
	m, err := a.newMiner(o)
	if err != nil {
		return err
	}
	// A share in 2^32 hashes floods no device, and lasts only until the rate is known.
	difficulty := m.Algorithm.DifficultyFactor
	p, err := localpool.Listen(localpool.Config{Algorithm: m.Algorithm, Difficulty: difficulty, JobInterval: time.Second})
	if err != nil {
		return fmt.Errorf("cannot open the demo's pool: %w", err)
	}
	m.Log.Infof("This is a demo: the pool runs inside adit, its blocks are made up, and nothing is earned")

	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { p.Serve(serving) })
	running.Go(func() { followRate(serving, p, m, difficulty) })

	o.client.Endpoint = stratum.Endpoint{Address: p.Address(), User: "demo"}
	return a.mine(ctx, o, m)
}

// followRate keeps the pool's difficulty near the one that gives demoSharesPerSecond.
func followRate(ctx context.Context, p *localpool.Pool, m *miner.Miner, difficulty float64) {
	const period = 200 * time.Millisecond
	for tick := time.Tick(period); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		stats := m.Stats()
		ideal := stats.MeanRate() / demoSharesPerSecond / device.NonceSpace * m.Algorithm.DifficultyFactor
		if stats.Hashing >= period/2 && (ideal > 2*difficulty || ideal < difficulty/2) {
			difficulty = twoDigits(ideal)
			p.SetDifficulty(difficulty)
		}
	}
}

// twoDigits rounds a number below 100 to two significant digits.
func twoDigits(x float64) float64 {
	scale := math.Pow10(1 - int(math.Floor(math.Log10(x))))
	return math.Round(x*scale) / scale
}
