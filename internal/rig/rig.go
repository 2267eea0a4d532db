// Package rig runs groups of devices, each with its pools and its miner, beside the cards' monitor. It reports their
// status, and takes a new plan while it runs.
package rig

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"adit/internal/pool"
	"adit/internal/rig/hardware"
	"adit/internal/rig/miner"
	"adit/internal/rig/status"
)

// ErrQuit ends a run that Quit has stopped.
var ErrQuit = errors.New("stopped by the API's quit")

// Config says what a rig is made of.
type Config struct {
	// Pools are those of all groups, which the status shows until there is a plan.
	Pools pool.Plan
	// Offline, if set, is the only group's source of work in place of any pool.
	Offline Source
	// FirstPlan may take many seconds, as the driver starts.
	FirstPlan func() (Plan, error)

	Miner    miner.Config    // each group sets the Algorithm
	Hardware hardware.Config // the plan sets the Limits

	Version  string
	Launched time.Time
}

// A Rig runs once. Its methods are safe for concurrent use, also before Run.
type Rig struct {
	Config
	history   status.History
	energy    energyMeter
	processor hardware.Processor
	holds     holds

	mu      sync.Mutex
	current layout

	steering sync.Mutex      // lets one change through at a time; the status never waits for it
	running  context.Context // nil until the devices are found
	mining   sync.WaitGroup  // the groups
	ended    chan struct{}   // signals that a group has ended

	hashing      chan struct{} // closed by beganHashing
	beganHashing func()
	quitting     chan struct{}
	quit         func()
}

// A layout is a plan, with its running groups and monitor. Its slices are never changed in place.
type layout struct {
	plan   Plan
	groups []*group // in the plan's order; before there is one, a group with all pools and no device
	cards  *cards   // nil before there is a plan
}

// New checks the pools. It touches no device and connects nowhere.
func New(config Config) (*Rig, error) {
	r := &Rig{Config: config, ended: make(chan struct{}, 1), hashing: make(chan struct{}), quitting: make(chan struct{})}
	r.holds.operator, r.holds.hot = map[string]bool{}, map[string]string{}
	r.beganHashing = sync.OnceFunc(func() { close(r.hashing) })
	r.quit = sync.OnceFunc(func() { close(r.quitting) })
	g := r.newGroup()
	source, err := r.newSource(config.Pools, g.log)
	if err != nil {
		return nil, err
	}
	g.adopt(source)
	r.current.groups = []*group{g}
	return r, nil
}

func (r *Rig) update(change func(*layout)) layout {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.current)
	return r.current
}

func (r *Rig) layout() layout { return r.update(func(*layout) {}) }

// Quit makes Run end in good order.
func (r *Rig) Quit() { r.quit() }

// Run mines until every group has reached a limit or a fatal error, or until Quit or the end of ctx. However it ends,
// the shares that were found are submitted and the cards' settings put back.
func (r *Rig) Run(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { stop(r.watch(ctx)) })
	err := r.begin(ctx)
	if err == nil {
		<-ctx.Done()
	}
	stop(nil)
	watching.Wait()

	r.steering.Lock() // an Apply that is under way may yet start a group
	defer r.steering.Unlock()
	r.mining.Wait()
	l := r.layout()
	l.cards.stop() // they need their limits until the miners have stopped
	if errors.Is(context.Cause(ctx), ErrQuit) {
		return ErrQuit
	}
	return errors.Join(err, failures(l.groups))
}

// begin applies the first plan, unless ctx ends before there is one: a driver may hang while it starts.
func (r *Rig) begin(ctx context.Context) error {
	var plan Plan
	found := make(chan error, 1)
	go func() {
		var err error
		plan, err = r.FirstPlan()
		found <- err
	}()
	select {
	case err := <-found:
		if err != nil {
			return err
		}
	case <-ctx.Done():
		return nil
	}

	r.steering.Lock()
	defer r.steering.Unlock()
	r.running = ctx
	if err := r.apply(plan); !errors.Is(err, errNotRunning) {
		return err
	}
	return nil
}

func (r *Rig) start(g *group) {
	ctx, stop := context.WithCancelCause(r.running)
	g.stop = stop
	r.mining.Go(func() {
		defer stop(nil)
		err := g.run(ctx)
		g.ending.Store(&ending{err})
		switch {
		case errors.Is(context.Cause(ctx), errRetired):
			g.summarize()
		case err != nil && !errors.Is(err, miner.ErrDeviceLost) && slices.ContainsFunc(r.layout().groups, isMining):
			g.log.Errorf("%v; the other devices mine on", err)
		}
		select {
		case r.ended <- struct{}{}:
		default:
		}
	})
	r.mining.Go(func() {
		select {
		case <-g.miner.Hashing():
			r.beganHashing()
		case <-ctx.Done():
		}
	})
}

func isMining(g *group) bool { return g.ending.Load() == nil }

// watch keeps the history and counts the energy, until there is a reason to stop.
func (r *Rig) watch(ctx context.Context) error {
	for tick := time.Tick(status.SampleInterval); ; {
		select {
		case <-tick:
			r.processor.Sample()
			s := r.Snapshot()
			r.history.Add(s)
			r.energy.add(s, r.layout().plan.PowerPrice)
		case <-r.ended:
			if r.isOver() {
				return nil
			}
		case <-r.quitting:
			return ErrQuit
		case <-ctx.Done():
			return nil
		}
	}
}

func (r *Rig) isOver() bool {
	r.steering.Lock()
	defer r.steering.Unlock()
	groups := r.layout().groups
	return !slices.ContainsFunc(groups, isMining) || errors.Is(failures(groups), miner.ErrDeviceLost)
}

// failures joins the errors of the groups that have ended.
func failures(groups []*group) error {
	var errs []error
	for _, g := range groups {
		switch e := g.ending.Load(); {
		case e == nil || e.err == nil:
		case len(groups) == 1:
			return e.err
		default:
			errs = append(errs, fmt.Errorf("%s: %w", g.snapshot().AllGroups()[0].Title(), e.err))
		}
	}
	return errors.Join(errs...)
}

func (r *Rig) retag() {
	for _, g := range r.layout().groups {
		g.retag(g.source.Status().Algorithm.Name)
	}
}

// Stats is the counters of the first group's miner.
func (r *Rig) Stats() miner.Stats { return r.layout().groups[0].miner.Stats() }
