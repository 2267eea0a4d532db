package rig

import (
	"math"
	"os"
	"time"

	"adit/internal/device"
	"adit/internal/device/nvidia/nvml"
	"adit/internal/pool"
	"adit/internal/report"
	"adit/internal/rig/hardware"
	"adit/internal/rig/miner"
	"adit/internal/rig/status"
)

// Snapshot implements status.Source.
func (r *Rig) Snapshot() status.Snapshot {
	pools, stats := r.Status(), r.Stats()
	s := status.Snapshot{
		Version: r.Version, Time: time.Now(), Launched: r.Launched, UptimeSeconds: time.Since(r.Launched).Seconds(),
		MeanRate: stats.MeanRate(), ImpliedRate: stats.ImpliedRate(),
		Shares: status.CountShares(stats.Shares, stats.Invalid), Solved: stats.Solved,
		Devices: []status.Device{}, CurrentPool: pools.Current,
	}
	for _, record := range pools.Pools {
		s.Pools = append(s.Pools, describePool(record))
	}
	algorithm := pools.Pools[pools.Current].Algorithm
	s.Algorithm, s.Unit = algorithm.Name, algorithm.Unit()
	if p := r.parts.Load(); p != nil {
		s.Driver = p.monitor.Driver()
		for _, d := range p.miner.DeviceStats() {
			s.Devices = append(s.Devices, r.describeDevice(d, p.monitor))
			s.Rate += d.Rate
		}
	}
	s.Condition = s.Assess()
	return s
}

// History implements status.Source.
func (r *Rig) History() []status.Sample { return r.history.Samples() }

// Processor is the CPU's sensors, whether it mines or not.
func (r *Rig) Processor() nvml.Reading { return hardware.ReadProcessor(os.DirFS("/sys")) }

func (r *Rig) describeDevice(stats miner.DeviceStats, monitor *hardware.Monitor) status.Device {
	info := stats.Info
	d := status.Device{
		ID: info.ID(), Label: info.Label(), Name: report.Printable(info.Name),
		State: stats.State, PauseReason: stats.PauseReason, Faults: stats.Faults, LastFault: stats.LastFault,
		Rate: stats.Rate, Hashes: stats.Hashes, RangeSize: stats.RangeSize, Shares: status.CountShares(stats.Shares, stats.Invalid),
	}
	if info.Kind == device.CPU {
		d.Sensors = r.Processor()
		return d
	}
	d.Card = &status.Card{
		Number: info.Index, PCIAddress: info.PCIAddress, SM: info.SM, MemoryBytes: info.MemoryBytes,
		ClockMHz: info.ClockMHz, MemoryClockMHz: info.MemoryClockMHz,
	}
	d.Card.Identity, d.Sensors = monitor.Sensors(info.PCIAddress)
	if power := d.Sensors.Milliwatts; power != nil && *power > 0 {
		d.HashesPerJoule = d.Rate * 1000 / float64(*power)
	}
	return d
}

func describePool(r pool.Record) status.Pool {
	return status.Pool{
		Name: r.Name, URL: r.URL, User: r.User, Algorithm: r.Algorithm.Name,
		State: r.State, PauseReason: r.PauseReason, LastError: r.LastError, Disconnects: r.Disconnects,
		LatencySeconds: r.Latency.Seconds(), MiningSeconds: r.Uptime.Seconds(), PausedSeconds: r.Waited.Seconds(),
		Job: r.JobID, Height: r.Height, Difficulty: finite(r.Difficulty), NetworkDifficulty: finite(r.NetworkDifficulty),
		NetworkRate: finite(r.NetworkRate), Extranonce2Size: r.Extranonce2Size, Extranonce2: r.Extranonce2,
		Shares: status.CountShares(r.Shares, 0), Solved: r.Solved, BestShare: finite(r.BestShare), LastShare: r.LastShare,
	}
}

// finite gives 0 for what JSON cannot write, such as the difficulty of a job whose target is zero.
func finite(x float64) float64 {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return 0
	}
	return x
}
