package rig

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"adit/internal/device"
	"adit/internal/rig/hardware"
)

// sensorDelay is the longest that the sensors wait for hashing to begin.
const sensorDelay = 3 * time.Second

// cards are a plan's GPUs, under a monitor that runs.
type cards struct {
	*hardware.Monitor
	gpus    []hardware.GPU
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// watchCards gives the plan's GPUs their settings, and watches them. The running monitor stays if it has the same.
func (r *Rig) watchCards(plan Plan) {
	c := new(cards)
	for _, g := range plan.Groups {
		for _, d := range g.Devices {
			if info := d.Device.Info(); info.Kind == device.GPU {
				c.gpus = append(c.gpus, hardware.GPU{Info: info, Changes: d.Changes, SetPaused: func(reason string) { r.setHot(c, info.ID(), reason) }})
			}
		}
	}
	slices.SortFunc(c.gpus, func(a, b hardware.GPU) int { return strings.Compare(a.Info.ID(), b.Info.ID()) })
	same := func(a, b hardware.GPU) bool { return a.Info == b.Info && slices.Equal(a.Changes, b.Changes) }
	old := r.layout().cards
	if old != nil && old.Limits == plan.Limits && slices.EqualFunc(old.gpus, c.gpus, same) {
		return
	}
	old.stop()

	config := r.Hardware
	config.Limits = plan.Limits
	ctx, cancel := context.WithCancel(context.Background())
	c.Monitor, c.cancel = hardware.NewMonitor(config, c.gpus), cancel
	r.update(func(l *layout) { l.cards = c })
	r.hold(func() { clear(r.holds.hot) }) // the new monitor's first reading decides

	idle := make(chan struct{})
	c.running.Go(func() { c.Run(ctx, idle) })
	c.running.Go(func() {
		select {
		case <-r.hashing:
		case <-time.After(sensorDelay):
		case <-ctx.Done():
			return
		}
		close(idle)
	})
}

// stop puts the cards' settings back.
func (c *cards) stop() {
	if c != nil {
		c.cancel()
		c.running.Wait()
	}
}

// setHot pauses or resumes a card for its thermostat, unless that is of a monitor that has been replaced.
func (r *Rig) setHot(from *cards, id, reason string) {
	r.hold(func() {
		if r.layout().cards == from {
			r.holds.hot[id] = reason
		}
	})
}
