package cli

import (
	"context"
	"fmt"

	"adit/internal/cli/config"
	"adit/internal/report"
)

// mine runs the pools that the settings name, or the benchmark.
func (a *app) mine(ctx context.Context, s *config.Settings, args []string) error {
	out, err := a.openOutput(s)
	if err != nil {
		return err
	}
	defer out.close()
	r, err := a.newSession(ctx, s, nil, a.newInventory(), out.log)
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
		r, err = a.newSession(ctx, s, pad, a.newInventory(), out.log)
	}
	if err != nil {
		return out.record(err)
	}
	if !s.Benchmark {
		r.args, r.reloadable = args, true
		return r.run(ctx, out)
	}

	err = r.run(ctx, out, func(ctx context.Context) { logTotals(ctx, r.Rig, out.log) })
	if err == nil && ctx.Err() == nil {
		// Scripts take these two lines as the result.
		rate := r.Stats().MeanRate()
		out.log.Infof("Benchmark: %s", report.Rate(rate, r.Snapshot().Unit))
		fmt.Fprintf(a.stderr, "%.0f\n", rate)
	}
	return err
}
