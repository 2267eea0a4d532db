package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"adit/internal/cli/config"
	"adit/internal/pool"
	"adit/internal/report"
)

// checkConfig prints what the settings would mine. It finds the devices, but loads nothing and connects to no pool.
func (a *app) checkConfig(ctx context.Context, s *config.Settings) error {
	log := a.sideLog()
	warn(s.Notes, log)
	r, err := a.newSession(ctx, s, nil, a.newInventory(), log)
	if err != nil {
		return err
	}
	if poolsNeedScratchpad(s) && s.Scratchpad == "" {
		return errNoScratchpad
	}
	if _, err := os.Stat(filepath.Dir(s.Log.File)); err != nil { // opening the file would create it
		return fmt.Errorf("%w: --log-file: %w", errNoStart, err)
	}
	plan, err := r.FirstPlan()
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, g := range plan.Groups {
		for _, d := range g.Devices {
			fmt.Fprintln(&text, d.Device.Info())
		}
		if s.Benchmark {
			fmt.Fprintf(&text, "  benchmark: %s\n", r.planner.common.Name)
			continue
		}
		manager, err := pool.New(g.Pools)
		if err != nil {
			return err
		}
		for _, p := range manager.Status().Pools {
			line := fmt.Sprintf("  pool %d: %s at %s", p.Number, p.Algorithm, p.URL)
			if p.User != "" {
				line += " for " + p.User
			}
			if s.Pools[p.Number].Disabled {
				line += " (disabled)"
			}
			fmt.Fprintln(&text, report.Printable(line))
		}
	}
	_, err = fmt.Fprintln(a.stdout, text.String()+"The config is valid")
	return err
}
