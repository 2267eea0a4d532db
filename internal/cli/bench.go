package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"adit/internal/algo"
	"adit/internal/device"
	"adit/internal/miner"
	"adit/internal/report"
)

type benchOptions struct {
	algorithms string
	devices    deviceOptions
	duration   time.Duration
	json       bool
}

// benchResult is a line of --json.
type benchResult struct {
	Algorithm       string  `json:"algo"`
	Device          string  `json:"device"`
	Name            string  `json:"name"`
	Detail          string  `json:"detail"`
	HashesPerSecond float64 `json:"hashes_per_second"`
}

func (a *app) benchCommand() *cobra.Command {
	o := &benchOptions{duration: 3 * time.Second}
	cmd := &cobra.Command{
		Use:   "bench -a ALGO[,ALGO...]|all",
		Short: "Measure hash rates, offline",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.bench(cmd.Context(), o) },
	}
	flags := cmd.Flags()
	addAlgorithmList(flags, &o.algorithms)
	o.devices.addFlags(flags)
	o.devices.addTuningFlags(flags)
	flags.Var(seconds(&o.duration, 0.01, maxTimeLimit), "time-limit", "how long to measure each algorithm, after its warm-up")
	flags.BoolVar(&o.json, "json", false, "print a JSON object for each algorithm and device")
	return cmd
}

func (a *app) bench(ctx context.Context, o *benchOptions) error {
	return a.tryEach(ctx, o.algorithms, &o.devices, func(algorithm *algo.Algorithm, on miner.Assignment) (string, error) {
		searcher, err := device.Open(ctx, on.Device, algorithm)
		if err != nil {
			return "", err
		}
		defer searcher.Close()
		rate, err := device.Bench(ctx, searcher, algorithm, o.duration, on.FixedCount)
		if err != nil {
			return "", err
		}
		info := on.Device.Info()
		if !o.json {
			return resultLine(algorithm, info, fmt.Sprintf("%12s", report.Rate(rate))), nil
		}
		line, err := json.Marshal(benchResult{algorithm.Name, info.ID(), info.Name, info.Detail, math.Round(rate)})
		return string(line), err
	})
}
