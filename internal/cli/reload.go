package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"adit/internal/cli/config"
	"adit/internal/cli/process"
	"adit/internal/pool"
	"adit/internal/report"
)

// Reload implements status.Controls. The log has the outcome.
func (r *session) Reload() error {
	r.reloading.Lock()
	defer r.reloading.Unlock()
	err := r.reload()
	if err != nil {
		r.log.Errorf("The config is not reloaded, and nothing has changed: %v", err)
	} else {
		r.log.Infof("The config is reloaded")
	}
	return err
}

func (r *session) reload() error {
	switch {
	case !r.reloadable:
		return errors.New("a demo or a benchmark has no pools to read again")
	case !r.started():
		return errors.New("the devices are not found yet")
	}
	s, _, err := r.app.loadSettings(r.mining, r.args)
	if err != nil {
		return err
	}
	if s.Action != config.Mine || s.Benchmark || len(s.Pools) == 0 {
		return errors.New("it names no pool to mine on")
	}
	old := r.planner
	fixed := keepFixed(s, old.Settings)
	p, err := newPlanner(s, old.pad, old.devices)
	if err != nil {
		return err
	}
	if poolsNeedScratchpad(s) && (p.pad == nil || s.Scratchpad != old.Scratchpad) {
		if p.pad, err = readScratchpad(r.mining, s, r.log); err != nil {
			return err
		}
	}
	p.switcher = r.newSwitcher(s, old.switcher)
	plan, err := p.plan(r.log)
	if err == nil {
		err = r.Apply(plan)
	}
	if err != nil {
		return err
	}
	r.planner = p
	r.serve(s)
	warn(s.Notes, r.log)
	if len(fixed) > 0 {
		r.log.Warnf("These change only when adit starts again: %s", strings.Join(fixed, "; "))
	}
	return nil
}

// keepFixed puts back the settings that only a start can change, and names those that differed.
func keepFixed(s, old *config.Settings) (names []string) {
	keep(&s.Log, old.Log, "the options of output", &names)
	keep(&s.Process, old.Process, "--background, --cpu-priority and --cpu-affinity", &names)
	keep(&s.TimeLimit, old.TimeLimit, "the run's --time-limit", &names)
	keep(&s.StopOnLoss, old.StopOnLoss, "--exit-on-device-loss", &names)
	keep(&s.Devices.SharedBytes, old.Devices.SharedBytes, "--shared-memory", &names)
	return names
}

func keep[T comparable](setting *T, old T, name string, differing *[]string) {
	if *setting != old {
		*setting, *differing = old, append(*differing, name)
	}
}

func (r *session) reloadOnSignal(ctx context.Context) {
	signals := make(chan os.Signal, 1)
	defer process.NotifyReload(signals)()
	for {
		select {
		case <-signals:
			_ = r.Reload() // which logs its error
		case <-ctx.Done():
			return
		}
	}
}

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
