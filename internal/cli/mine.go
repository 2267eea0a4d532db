package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"adit/internal/algo/wildkeccak"
	"adit/internal/cli/config"
	"adit/internal/pool"
	"adit/internal/pool/dialect"
	"adit/internal/report"
	"adit/internal/rig"
	"adit/internal/rig/hardware"
	"adit/internal/rig/miner"
	"adit/internal/ui/dashboard"
	"adit/internal/ui/web"
)

// mine runs the pools that the settings name, or the benchmark.
func (a *app) mine(ctx context.Context, s *config.Settings, args []string) error {
	out, err := a.openOutput(s)
	if err != nil {
		return err
	}
	defer out.close()
	source, err := newSource(ctx, s, nil, out.log)
	if err != nil {
		return out.record(err)
	}
	if poolsNeedScratchpad(s) && s.Scratchpad == "" {
		return out.record(errNoScratchpad) // now, while there is a terminal to say it in
	}
	if s.Process.Background && !inBackground() {
		return goToBackground(args)
	}
	pad, err := poolsScratchpad(ctx, s, out.log)
	if pad != nil { // it is read last, since that may take minutes
		source, err = newSource(ctx, s, pad, out.log)
	}
	if err != nil {
		return out.record(err)
	}
	r := a.newRig(s, source, out.log)
	if !s.Benchmark {
		return a.runRig(ctx, s, r, out)
	}

	err = a.runRig(ctx, s, r, out, func(ctx context.Context) { logTotals(ctx, r, out.log) })
	if err == nil && ctx.Err() == nil {
		// The time limit's last words, which scripts take as the result.
		rate := r.Stats().MeanRate()
		out.log.Infof("Benchmark: %s", report.Rate(rate, r.Snapshot().Unit))
		fmt.Fprintf(a.stderr, "%.0f\n", rate)
	}
	return err
}

func newSource(ctx context.Context, s *config.Settings, pad *wildkeccak.Pad, log report.Log) (rig.Source, error) {
	common, err := lookUpAlgorithm(s.Algorithm)
	if err != nil && s.Algorithm != "" {
		return nil, fmt.Errorf("Unknown algo parameter: %w", err) //nolint:staticcheck // NiceHash Miner looks for these words
	}
	if s.Benchmark {
		if err != nil {
			return nil, err
		}
		header, err := sampleHeader(ctx, common, s, benchEntries, log)
		return rig.Offline(common, header), err
	}
	for i := range s.Pools {
		s.Pools[i].Algorithm = cmp.Or(s.Pools[i].Algorithm, common)
		if s.Pools[i].Algorithm == nil {
			return nil, err
		}
	}
	options := s.Connection
	options.UserAgent, options.Log = cmp.Or(options.UserAgent, "adit/"+version), log
	return pool.New(poolConfigs(s), options, dialect.All(pad))
}

func (a *app) newRig(s *config.Settings, source rig.Source, log report.Log) *rig.Rig {
	return rig.New(rig.Config{
		Source:      source,
		FindDevices: func() ([]rig.Device, error) { return a.assignDevices(s.Devices, log) },
		Miner: miner.Config{
			Algorithm: source.Status().Algorithm, TimeLimit: s.TimeLimit, StopOnLoss: s.StopOnLoss,
			Log: log, RateInterval: s.Log.RateInterval, RateWindow: s.Log.RateWindow, HideDifficulty: s.Log.HideDifficulty,
		},
		Hardware: hardware.Config{Limits: hardware.Limits(s.Cards), Open: a.nvml, StartGuard: startGuard, Log: log},
		Version:  version, Launched: a.launched,
	})
}

// runRig mines, with the APIs, the dashboard and the given tasks beside it, and logs the summary.
func (a *app) runRig(ctx context.Context, s *config.Settings, r *rig.Rig, out *output, tasks ...func(context.Context)) error {
	for _, note := range s.Notes {
		out.log.Warnf("%s", note)
	}
	schedule(s.Process, out.log)
	if s.API.Address.Port() != 0 {
		tasks = append(tasks, apiServer(s, r, out.log).Run)
	}
	if s.HTTP.Address.Port() != 0 {
		tasks = append(tasks, (&web.Server{Address: s.HTTP.Address, Token: s.HTTP.Token, Origin: s.HTTP.Origin, Rig: r, Log: out.log}).Run)
	}

	ctx, stop := context.WithCancelCause(ctx)
	if out.screen != nil {
		tasks = append(tasks, func(context.Context) {
			// The dashboard ends with ctx, ahead of the other tasks, so that the terminal is back before a second signal.
			if err := out.screen.Show(ctx, r); errors.Is(err, dashboard.ErrLeft) {
				stop(err)
			} else if err != nil && ctx.Err() == nil {
				out.log.Warnf("Mining on without the dashboard: %v", err)
			}
		})
	}
	beside, stopTasks := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for _, task := range tasks {
		running.Go(func() { task(beside) })
	}
	err := out.record(r.Run(ctx))
	if errors.Is(context.Cause(ctx), dashboard.ErrLeft) {
		err = dashboard.ErrLeft
	}
	stop(nil)
	stopTasks()
	running.Wait()
	a.summarize(out.log, r.Stats(), r.Snapshot().Unit)
	return err
}
