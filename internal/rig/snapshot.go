package rig

import (
	"cmp"
	"slices"
	"time"

	"adit/internal/rig/status"
)

// Snapshot implements status.Source.
func (r *Rig) Snapshot() status.Snapshot {
	l := r.layout()
	s := join(snapshots(l.groups))
	s.Version, s.Time, s.Launched, s.UptimeSeconds = r.Version, time.Now(), r.Launched, time.Since(r.Launched).Seconds()
	if l.cards != nil {
		s.Driver = l.cards.Driver()
	}
	for i := range s.Devices {
		r.addSensors(&s.Devices[i], l.cards)
	}
	r.energy.fill(&s)
	return s
}

// History implements status.Source.
func (r *Rig) History() []status.Sample { return r.history.Samples() }

// Processor is the CPU's sensors, whether it mines or not.
func (r *Rig) Processor() status.Sensors { return r.processor.Read() }

// addSensors fills in what the miner does not know of a device.
func (r *Rig) addSensors(d *status.Device, cards *cards) {
	if d.Card == nil {
		d.Sensors = r.Processor()
	} else if cards != nil {
		card := *d.Card // the miner's is shared
		card.Identity, d.Sensors = cards.Sensors(card.PCIAddress)
		d.Card = &card
	}
	if power := d.Sensors.Milliwatts; power != nil && *power > 0 {
		d.HashesPerJoule = d.Rate * 1000 / float64(*power)
	}
}

func snapshots(groups []*group) (parts []status.Snapshot) {
	for _, g := range groups {
		parts = append(parts, g.snapshot())
	}
	return parts
}

// snapshot is the group as if it were the whole rig, without the sensors.
func (g *group) snapshot() status.Snapshot {
	pools, stats := g.source.Status(), g.miner.Stats()
	s := status.Snapshot{Devices: append([]status.Device{}, g.miner.DeviceStats()...), Pools: pools.Pools, Totals: status.Totals{
		Algorithm: pools.Algorithm.Name, Unit: pools.Algorithm.Unit(), CurrentPool: pools.Current, Shares: stats.Shares, Solved: stats.Solved,
	}}
	ending := g.ending.Load()
	// Until the next pool's first job, the rates are those of the last one's algorithm.
	current := stats.Algorithm == s.Algorithm
	if current {
		s.MeanRate, s.ImpliedRate, s.ImpliedFrom = stats.MeanRate(), stats.ImpliedRate(), stats.ImpliedFrom
	}
	for i := range s.Devices {
		d := &s.Devices[i]
		if !current {
			d.Rate = 0
		}
		s.Rate += d.Rate
	}
	s.Condition = s.Assess()
	if ending != nil && len(s.Devices) > 0 {
		ending.show(&s)
	}
	return s
}

// show marks the snapshot of a group that has stopped.
func (e *ending) show(s *status.Snapshot) {
	s.Rate, s.Condition = 0, status.Condition{State: status.Paused, Reason: "mining has ended"}
	if e.err != nil {
		s.Condition = status.Condition{State: status.NotEarning, Reason: e.err.Error()}
	}
	for i := range s.Devices {
		if d := &s.Devices[i]; d.State != status.DeviceDropped {
			d.State, d.PauseReason, d.Rate = status.DevicePaused, s.Condition.Reason, 0
		}
	}
	for i := range s.Pools {
		if p := &s.Pools[i]; p.State == status.PoolConnecting {
			p.State = status.PoolStandby
		}
	}
}

// join makes one snapshot of those of the groups.
func join(parts []status.Snapshot) (s status.Snapshot) {
	if len(parts) == 1 {
		return parts[0]
	}
	for _, part := range parts {
		g := part.AllGroups()[0]
		g.Devices, g.Pools = append([]string{}, g.Devices...), nil
		s.Groups, s.Devices = append(s.Groups, g), append(s.Devices, part.Devices...)
	}
	for n, at := range placePools(parts) {
		g, part := &s.Groups[at.group], parts[at.group]
		g.Pools, s.Pools = append(g.Pools, n), append(s.Pools, part.Pools[at.index])
		if at.index == part.CurrentPool {
			g.CurrentPool = n
		}
	}
	s.Totals, s.Condition = s.ByAlgorithm()[0].Totals, s.Assess()
	return s
}

// A place is where one of the rig's pools is: its group, and its index there.
type place struct{ group, index int }

// placePools lists the pools of all groups, in the order of their numbers.
func placePools(parts []status.Snapshot) (places []place) {
	for group, part := range parts {
		for index := range part.Pools {
			places = append(places, place{group, index})
		}
	}
	number := func(at place) int { return parts[at.group].Pools[at.index].Number }
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(number(a), number(b)) })
	return places
}
