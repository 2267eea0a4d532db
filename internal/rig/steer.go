package rig

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"adit/internal/rig/status"
)

// holds are the reasons for which devices are paused. They go by ID, so that they outlast a change of plan.
type holds struct {
	sync.Mutex
	all      bool            // the operator has paused the rig
	operator map[string]bool // what the operator has said of single devices since
	hot      map[string]string
}

func (h *holds) reason(id string) string {
	if paused, said := h.operator[id]; paused || !said && h.all {
		return status.ByOperator
	}
	return h.hot[id]
}

// hold makes a change to the holds, and tells the miners.
func (r *Rig) hold(change func()) {
	r.holds.Lock()
	defer r.holds.Unlock()
	change()
	l := r.layout()
	for i, p := range l.plan.Groups {
		for _, id := range p.IDs() {
			l.groups[i].miner.SetPaused(id, r.holds.reason(id))
		}
	}
}

// Pause stops the hashing of a device, or with no ID of all. The pools stay connected.
func (r *Rig) Pause(id string) error { return r.setPaused(id, true) }

// Resume undoes Pause. A card that is too hot still waits.
func (r *Rig) Resume(id string) error { return r.setPaused(id, false) }

func (r *Rig) setPaused(id string, paused bool) error {
	devices := r.Snapshot().Devices
	i := slices.IndexFunc(devices, func(d status.Device) bool { return d.ID == id })
	if id != "" && i < 0 {
		return fmt.Errorf("no device %.20q is mining", id)
	}
	label := ""
	r.hold(func() {
		if id == "" {
			r.holds.all = paused
			clear(r.holds.operator)
		} else {
			r.holds.operator[id], label = paused, devices[i].Label
		}
	})
	outcome := "resumed"
	if paused {
		outcome = "paused"
	}
	r.Miner.Log.Infof("%s is %s %s", cmp.Or(label, "Mining"), outcome, status.ByOperator)
	return nil
}

// Switch makes pool n, counted from 0 over all groups, the preferred one of its group.
func (r *Rig) Switch(n int) error {
	groups := r.layout().groups
	places := placePools(snapshots(groups))
	if n < 0 || n >= len(places) {
		return fmt.Errorf("there is no enabled pool %d", n)
	}
	return groups[places[n].group].source.Switch(places[n].index)
}

// SwitchNext moves the first group to its next pool.
func (r *Rig) SwitchNext() error { return r.layout().groups[0].source.SwitchNext() }

// SetURL adds a pool to the first group, and moves there.
func (r *Rig) SetURL(url string) error { return r.layout().groups[0].source.SetURL(url) }
