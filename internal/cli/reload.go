package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"adit/internal/cli/config"
	"adit/internal/cli/process"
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
