package cli

import (
	"context"
	"fmt"
	"sync"

	"adit/internal/algo"
	"adit/internal/device"
	"adit/internal/miner"
	"adit/internal/report"
)

func resultLine(algorithm *algo.Algorithm, info device.Info, result string) string {
	return fmt.Sprintf("%-12s %s  %s", algorithm.Name, result, info)
}

// A trial runs an algorithm on a device, and returns the line to print.
type trial func(*algo.Algorithm, miner.Assignment) (string, error)

// tryEach takes the algorithms in turn, each on all devices at once, as in mining. It goes on after a failure.
func (a *app) tryEach(ctx context.Context, names string, options *deviceOptions, try trial) error {
	algorithms, err := lookUpAlgorithms(names)
	if err != nil {
		return err
	}
	log := a.sideLog()
	devices, err := options.assign(a.gpus, log)
	if err != nil {
		return err
	}
	failures := 0
	for _, algorithm := range algorithms {
		lines, errs := make([]string, len(devices)), make([]error, len(devices))
		var running sync.WaitGroup
		for i, on := range devices {
			running.Go(func() { lines[i], errs[i] = try(algorithm, on) })
		}
		running.Wait()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		for i, on := range devices {
			if errs[i] != nil {
				failures++
				log.Errorf("%s on %s: %v", algorithm.Name, on.Device.Info().Label(), errs[i])
			} else if _, err := fmt.Fprintln(a.stdout, lines[i]); err != nil {
				return err
			}
		}
	}
	if failures > 0 {
		return fmt.Errorf("%d of %s failed", failures, report.Count(len(algorithms)*len(devices), "run"))
	}
	return nil
}
