package rig

import (
	"os"
	"time"

	"adit/internal/rig/hardware"
	"adit/internal/rig/status"
)

// Snapshot implements status.Source.
func (r *Rig) Snapshot() status.Snapshot {
	pools, stats := r.Status(), r.Stats()
	s := status.Snapshot{
		Version: r.Version, Time: time.Now(), Launched: r.Launched, UptimeSeconds: time.Since(r.Launched).Seconds(),
		MeanRate: stats.MeanRate(), ImpliedRate: stats.ImpliedRate(),
		Shares: stats.Shares, Solved: stats.Solved,
		Devices: []status.Device{}, Pools: pools.Pools, CurrentPool: pools.Current,
	}
	s.Algorithm, s.Unit = pools.Algorithm.Name, pools.Algorithm.Unit()
	if p := r.parts.Load(); p != nil {
		s.Driver = p.monitor.Driver()
		for _, d := range p.miner.DeviceStats() {
			r.addSensors(&d, p.monitor)
			s.Devices = append(s.Devices, d)
			s.Rate += d.Rate
		}
	}
	s.Condition = s.Assess()
	return s
}

// History implements status.Source.
func (r *Rig) History() []status.Sample { return r.history.Samples() }

// Processor is the CPU's sensors, whether it mines or not.
func (r *Rig) Processor() status.Sensors { return hardware.ReadProcessor(os.DirFS("/sys")) }

// addSensors fills in what the miner does not know of a device.
func (r *Rig) addSensors(d *status.Device, monitor *hardware.Monitor) {
	if d.Card == nil {
		d.Sensors = r.Processor()
		return
	}
	card := *d.Card // the miner's is shared
	card.Identity, d.Sensors = monitor.Sensors(card.PCIAddress)
	d.Card = &card
	if power := d.Sensors.Milliwatts; power != nil && *power > 0 {
		d.HashesPerJoule = d.Rate * 1000 / float64(*power)
	}
}
