// Package statustest has a rig that stands still, for testing what shows one.
package statustest

import (
	"time"

	"adit/internal/rig/status"
)

// A Rig is a status.Source that gives one snapshot, and a history made of it.
type Rig struct{ Now status.Snapshot }

// Snapshot implements status.Source.
func (r *Rig) Snapshot() status.Snapshot {
	s := r.Now
	s.Condition = s.Assess()
	return s
}

// History implements status.Source. It is a minute in which each device has held its rate.
func (r *Rig) History() []status.Sample {
	var h status.History
	for ago := 59; ago >= 0; ago-- {
		s := r.Now
		s.Time, s.Devices = s.Time.Add(time.Duration(-ago)*time.Second), nil
		for _, d := range r.Now.Devices {
			d.Hashes -= uint64(d.Rate) * uint64(ago)
			s.Devices = append(s.Devices, d)
		}
		h.Add(s)
	}
	return h.Samples()
}

// New returns a rig with a GPU that has sensors, one that has none, and the CPU, on the second of two pools.
func New() *Rig {
	now := time.Unix(1_800_000_000, 0)
	return &Rig{status.Snapshot{
		Version: "0.1.0", Time: now, UptimeSeconds: 120.7, Algorithm: "x11", Unit: "H", Driver: "580.95.05",
		Rate: 62_600_000, MeanRate: 62_000_000, ImpliedRate: 60_000_000,
		Shares: status.Shares{Accepted: 9, Rejected: 1, Late: 2, Withheld: 3, Invalid: 4}, Solved: 1,
		Devices: []status.Device{{
			ID: "1", Label: "GPU #1", Name: "NVIDIA GeForce RTX 3090", State: status.DeviceHashing, Faults: 2,
			Rate: 50_000_000, Hashes: 6e9, HashesPerJoule: 250_000, RangeSize: 1 << 20,
			Shares: status.Shares{Accepted: 9, Rejected: 1, Late: 2, Withheld: 3, Invalid: 4},
			Sensors: status.Sensors{
				Celsius: new(64), Milliwatts: new(200_000), LimitMilliwatts: new(300_000), FanPercent: new(55), FanRPM: new(1800),
				CoreMHz: new(1800), MemoryMHz: new(9501), PerformanceState: new(2),
			},
			Card: &status.Card{
				Number: 1, PCIAddress: "0000:2B:00.0", SM: 86, MemoryBytes: 24 << 30, ClockMHz: 1695, MemoryClockMHz: 9751,
				Identity: &status.Identity{Index: 3, VendorID: 0x10de, ProductID: 0x2204, Serial: "1320", BIOS: "94.02"},
			},
		}, {
			ID: "0", Label: "GPU #0", Name: "GeForce GTX 1080", State: status.DeviceHashing, Rate: 11_000_000, Hashes: 1e9, RangeSize: 32512,
			Card: &status.Card{PCIAddress: "0000:01:00.0", SM: 61, MemoryBytes: 8 << 30, ClockMHz: 1733, MemoryClockMHz: 5005},
		}, {
			ID: "cpu", Label: "CPU", Name: "AMD EPYC", State: status.DeviceHashing, Rate: 1_600_000, Hashes: 2e8, RangeSize: 4096,
		}},
		CurrentPool: 1,
		Pools: []status.Pool{{
			Name: "main.example:3333", URL: "stratum+tcp://main.example:3333", User: "wallet", Algorithm: "skein",
			State: status.PoolDown, LastError: "connection refused",
		}, {
			Name: "backup", URL: "stratum+tcp://backup.example:3333", User: "wallet.rig1", Algorithm: "x11",
			State: status.PoolMining, Disconnects: 1, LatencySeconds: 0.0425, MiningSeconds: 100, PausedSeconds: 5,
			Job: "4f", Height: 1234, Difficulty: 0.25, NetworkDifficulty: 56.789, NetworkRate: 7e9, Extranonce2Size: 4, Extranonce2: "01000000",
			Shares: status.Shares{Accepted: 9, Rejected: 1, Late: 2, Withheld: 3}, Solved: 1, BestShare: 60.5, LastShare: now.Add(-7 * time.Second),
		}},
	}}
}
