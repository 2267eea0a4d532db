package rig

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"adit/internal/pool"
	"adit/internal/rig/hardware"
	"adit/internal/rig/miner"
)

// A Plan says which devices mine on which pools. It is all that can change while a rig runs.
type Plan struct {
	Groups     []GroupPlan // no two share a device
	Limits     hardware.Limits
	PowerPrice float64 // of a kWh
}

// A GroupPlan is some devices and their pools. The rig sets the pools' log.
type GroupPlan struct {
	Devices []Device
	Pools   pool.Plan
}

// A Device is one to mine on, with all of its settings.
type Device struct {
	miner.Assignment
	Changes []hardware.Change
}

// ID is how -d names the device.
func (d Device) ID() string { return d.Device.Info().ID() }

// IDs lists those of the devices.
func (p GroupPlan) IDs() (ids []string) {
	for _, d := range p.Devices {
		ids = append(ids, d.ID())
	}
	return ids
}

var errNotRunning = errors.New("the rig is starting or stopping")

// Apply moves the running rig to a plan. A device that keeps its settings and its pool hashes on throughout. After
// an error nothing has changed.
func (r *Rig) Apply(plan Plan) error {
	r.steering.Lock()
	defer r.steering.Unlock()
	return r.apply(plan)
}

// ReplacePools is Apply for the pools of the group that has this device, and for nothing else.
func (r *Rig) ReplacePools(device string, pools pool.Plan) error {
	r.steering.Lock()
	defer r.steering.Unlock()
	plan := r.Plan()
	i := slices.IndexFunc(plan.Groups, func(g GroupPlan) bool { return slices.Contains(g.IDs(), device) })
	if i < 0 {
		return fmt.Errorf("no device %.20q is mining", device)
	}
	plan.Groups[i].Pools = pools
	g := r.layout().groups[i]
	source, err := r.newSource(pools, g.log)
	if err != nil {
		return err
	}
	g.adopt(source)
	r.update(func(l *layout) { l.plan = plan })
	r.retag()
	return nil
}

// Plan is the one in force. It has no groups until the devices are found.
func (r *Rig) Plan() Plan {
	plan := r.layout().plan
	plan.Groups = slices.Clone(plan.Groups)
	return plan
}

func (r *Rig) apply(plan Plan) error {
	if r.running == nil || r.running.Err() != nil {
		return errNotRunning
	}
	old := r.layout().groups
	groups, sources := matchGroups(old, plan.Groups), make([]Source, len(plan.Groups))
	for i, p := range plan.Groups {
		if groups[i] == nil {
			groups[i] = r.newGroup()
		}
		var err error
		if sources[i], err = r.newSource(p.Pools, groups[i].log); err != nil {
			return err
		}
	}

	// A device is freed by one miner before it goes to another.
	var freeing sync.WaitGroup
	for _, g := range old {
		var stay []Device
		if i := slices.Index(groups, g); i >= 0 {
			stay = plan.Groups[i].Devices
		}
		g.release(stay, &freeing)
	}
	freeing.Wait()
	for i, g := range groups {
		g.adopt(sources[i])
	}
	r.holds.Lock()
	for i, g := range groups {
		g.engage(plan.Groups[i].Devices, r.holds.reason)
	}
	r.update(func(l *layout) { l.plan, l.groups = plan, groups })
	r.holds.Unlock()
	r.retag()

	for _, g := range groups {
		if g.stop == nil {
			r.start(g)
		}
	}
	for _, g := range old {
		if !slices.Contains(groups, g) && g.stop != nil {
			g.stop(errRetired)
		}
	}
	r.watchCards(plan)
	return nil
}

// matchGroups gives each plan a running group, or nil if it needs a new one. The closest fits are taken first.
func matchGroups(groups []*group, plans []GroupPlan) []*group {
	matched := make([]*group, len(plans))
	for _, fits := range []func(*group, GroupPlan) bool{
		func(g *group, p GroupPlan) bool {
			return g.has(p.IDs()...) == len(g.devices) && len(g.devices) == len(p.Devices)
		},
		func(g *group, p GroupPlan) bool { return g.has(p.IDs()...) > 0 && g.minesOn(p.Pools) },
		func(g *group, p GroupPlan) bool { return g.minesOn(p.Pools) },
		func(g *group, p GroupPlan) bool { return g.has(p.IDs()...) > 0 },
	} {
		for i, p := range plans {
			for _, g := range groups {
				if matched[i] == nil && !slices.Contains(matched, g) && g.ending.Load() == nil && fits(g, p) {
					matched[i] = g
				}
			}
		}
	}
	return matched
}
