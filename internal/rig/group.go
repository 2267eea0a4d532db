package rig

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"adit/internal/algo"
	"adit/internal/pool"
	"adit/internal/report"
	"adit/internal/rig/miner"
	"adit/internal/rig/status"
	"adit/internal/work"
)

// connectingGrace is how long a first connection may take, however short the time limit.
const connectingGrace = 5 * time.Second

// errRetired ends a group that a new plan lacks.
var errRetired = errors.New("its pools are gone from the config")

// A Source of work is a pool.Manager, or Offline.
type Source interface {
	Run(ctx context.Context, offer func(*algo.Algorithm, work.Job)) error
	Finished() <-chan struct{}
	Status() pool.Status
	Observe(pool.Hashing)
	Switch(n int) error
	SwitchNext() error
	SetURL(url string) error
}

// A group is a miner and its source of work.
type group struct {
	rig    *Rig
	tag    report.Tag
	log    report.Log
	source Source
	miner  *miner.Miner
	ending atomic.Pointer[ending] // nil until it has stopped

	// These are under the rig's steering lock.
	devices []Device
	stop    context.CancelCauseFunc // nil until it runs
}

type ending struct{ err error }

func (r *Rig) newGroup() *group {
	g := &group{rig: r}
	g.log = r.Miner.Log.Tagged(&g.tag)
	return g
}

func (r *Rig) newSource(pools pool.Plan, log report.Log) (Source, error) {
	if r.Offline != nil {
		return r.Offline, nil
	}
	pools.Options.Log = log
	return pool.New(pools)
}

// adopt takes the pools of a source that has never run.
func (g *group) adopt(source Source) {
	if manager, ok := g.source.(*pool.Manager); ok {
		manager.Adopt(source.(*pool.Manager))
	} else if g.source == nil {
		config := g.rig.Miner
		config.Algorithm, config.Log = source.Status().Algorithm, g.log
		g.source, g.miner = source, miner.New(config)
	}
}

// has counts those of the devices that are the group's.
func (g *group) has(ids ...string) (n int) {
	for _, d := range g.devices {
		if slices.Contains(ids, d.ID()) {
			n++
		}
	}
	return n
}

// minesOn reports whether the group's current pool is among a plan's.
func (g *group) minesOn(plan pool.Plan) bool {
	manager, ok := g.source.(*pool.Manager)
	return !ok || manager.MinesOneOf(plan.Pools)
}

func includes(devices []Device, d Device) bool {
	return slices.ContainsFunc(devices, func(other Device) bool { return other.Assignment == d.Assignment })
}

// release starts to free all devices but those that stay as they are.
func (g *group) release(stay []Device, freeing *sync.WaitGroup) {
	g.devices = slices.DeleteFunc(slices.Clone(g.devices), func(d Device) bool {
		goes := !includes(stay, d)
		if goes {
			freeing.Go(func() { g.miner.Remove(d.ID()) })
		}
		return goes
	})
}

// engage adds those of the devices that the group lacks.
func (g *group) engage(devices []Device, pauseReason func(id string) string) {
	for _, d := range devices {
		if !includes(g.devices, d) {
			g.miner.Add(d.Assignment, pauseReason(d.ID()))
		}
	}
	g.devices = devices
}

// run mines until a limit, a fatal error or the end of ctx. However it ends, the shares that were found are submitted.
func (g *group) run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	// The last shares need the connection until the miner has stopped.
	connected, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	var sourceErr error
	running.Go(func() {
		defer stop()
		sourceErr = g.source.Run(connected, func(a *algo.Algorithm, job work.Job) {
			g.retag(a.Name)
			g.miner.Offer(a, job)
		})
	})
	running.Go(func() {
		defer stop()
		g.watch(ctx)
	})
	err := g.miner.Run(ctx)
	stop()
	disconnect()
	running.Wait()
	return errors.Join(err, sourceErr)
}

// watch tells the source the hash rate, until there is a reason to stop.
func (g *group) watch(ctx context.Context) {
	var idle time.Duration
	var outlook blockOutlook
	for tick := time.Tick(status.SampleInterval); ; {
		select {
		case <-tick:
		case <-g.source.Finished():
			return
		case <-ctx.Done():
			return
		}
		s := g.snapshot()
		g.source.Observe(pool.Hashing{Rate: s.Rate, Idle: s.Idle()})
		outlook.review(s, g.log)
		if !g.miner.Stats().Began.IsZero() || !s.Loaded() {
			continue
		}
		idle += status.SampleInterval
		if limit := g.miner.TimeLimit; limit > 0 && idle >= limit && (idle >= connectingGrace || s.Condition.State != status.Starting) {
			g.log.Warnf("Time limit of %g s reached with nothing mined; %s", limit.Seconds(), s.Condition)
			return
		}
	}
}

// retag names the group in its lines of the log, if the rig has others. One that a plan has retired keeps its tag.
func (g *group) retag(algorithm string) {
	l := g.rig.layout()
	switch i := slices.Index(l.groups, g); {
	case i < 0:
	case len(l.groups) == 1:
		g.tag.Clear()
	default:
		shown := status.Group{Totals: status.Totals{Algorithm: algorithm}, Devices: l.plan.Groups[i].IDs()}
		g.tag.Set(shown.Title(), slog.String("algorithm", algorithm))
	}
}
