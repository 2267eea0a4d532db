package cli

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"adit/internal/algo/wildkeccak"
	"adit/internal/cli/config"
	"adit/internal/report"
	"adit/internal/rig"
	"adit/internal/rig/hardware"
	"adit/internal/rig/miner"
	"adit/internal/ui/dashboard"
)

// A session is one run of a rig, with the interfaces that show and steer it.
type session struct {
	*rig.Rig
	app *app
	log report.Log

	reloadable bool
	args       []string               // which a reload reads again
	mining     context.Context        // ends with the run
	serving    context.Context        // ends after the last shares
	measuring  sync.Mutex             // held while rates are measured
	delay      atomic.Pointer[string] // why the switcher keeps devices from mining, if it does

	reloading sync.Mutex // guards the rest
	planner   *planner
	api       service[apiSettings]
	web       service[config.HTTP]
	notifier  service[notifySettings]
}

// newSession checks the pools. It touches no device and connects nowhere.
func (a *app) newSession(ctx context.Context, s *config.Settings, pad *wildkeccak.Pad, devices *inventory, log report.Log) (*session, error) {
	p, err := newPlanner(s, pad, devices)
	if err != nil {
		return nil, err
	}
	c := rig.Config{
		Pools: p.allPools(), FirstPlan: func() (rig.Plan, error) { return p.plan(log) },
		Miner: miner.Config{
			TimeLimit: s.TimeLimit, StopOnLoss: s.StopOnLoss,
			Log: log, RateInterval: s.Log.RateInterval, RateWindow: s.Log.RateWindow, HideDifficulty: s.Log.HideDifficulty,
		},
		Hardware: hardware.Config{Open: a.nvml, StartGuard: startGuard, Log: log},
		Version:  version, Launched: a.launched,
	}
	if s.Benchmark {
		header, err := sampleHeader(ctx, p.common, s, benchEntries, log)
		if err != nil {
			return nil, err
		}
		c.Offline = rig.Offline(p.common, header)
	}
	r, err := rig.New(c)
	session := &session{Rig: r, app: a, log: log, planner: p}
	p.switcher = session.newSwitcher(s, nil)
	return session, err
}

// run mines, with the APIs, the dashboard and the given tasks beside it, and logs the summary.
func (r *session) run(ctx context.Context, out *output, tasks ...func(context.Context)) error {
	s := r.planner.Settings
	warn(s.Notes, r.log)
	schedule(s.Process, r.log)

	ctx, stop := context.WithCancelCause(ctx)
	if out.screen != nil {
		tasks = append(tasks, func(context.Context) {
			// The dashboard ends with ctx, ahead of the other tasks, so that the terminal is back before a second signal.
			if err := out.screen.Show(ctx, r); errors.Is(err, dashboard.ErrLeft) {
				stop(err)
			} else if err != nil && ctx.Err() == nil {
				r.log.Warnf("Mining on without the dashboard: %v", err)
			}
		})
	}
	beside, stopTasks := context.WithCancel(context.WithoutCancel(ctx))
	r.mining, r.serving = ctx, beside
	r.reloading.Lock()
	r.serve(s)
	r.reloading.Unlock()
	var running sync.WaitGroup
	for _, task := range append(tasks, r.reloadOnSignal, r.followPrices, r.watchPorts) {
		running.Go(func() { task(beside) })
	}

	err := out.record(r.Run(ctx))
	if errors.Is(context.Cause(ctx), dashboard.ErrLeft) {
		err = dashboard.ErrLeft
	}
	stop(nil)
	r.reloading.Lock() // no later reload starts a service, since the rig has stopped
	stopTasks()
	r.reloading.Unlock()
	running.Wait()
	r.api.wait()
	r.web.wait()
	r.notifier.wait()
	r.Summarize()
	return err
}

func warn(notes []string, log report.Log) {
	for _, note := range notes {
		log.Warnf("%s", note)
	}
}
