// Package statustest has a rig that stands still, for testing what shows one.
package statustest

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"adit/internal/rig/status"
)

// A Rig is a status.Source that gives one snapshot, and a history made of it.
// As status.Controls, it only records its orders.
type Rig struct {
	Now    status.Snapshot
	Orders []string
}

func (r *Rig) order(words ...any) error {
	r.Orders = append(r.Orders, strings.TrimSpace(fmt.Sprintln(words...)))
	return nil
}

// Pause implements status.Controls.
func (r *Rig) Pause(device string) error { return r.order("pause", device) }

// Resume implements status.Controls.
func (r *Rig) Resume(device string) error { return r.order("resume", device) }

// Switch implements status.Controls.
func (r *Rig) Switch(n int) error { return r.order("switch", n) }

// Reload implements status.Controls. It fails.
func (r *Rig) Reload() error { return errors.New("rig.conf:3:1: a=b is no JSON") }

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
	return &Rig{Now: status.Snapshot{
		Version: "0.1.0", Time: now, UptimeSeconds: 120.7, Driver: "580.95.05",
		Totals: status.Totals{
			Algorithm: "x11", Unit: "H", Rate: 62_600_000, MeanRate: 62_000_000, ImpliedRate: 60_000_000, ImpliedFrom: 9,
			Shares: status.Shares{Accepted: 9, Rejected: 1, Late: 2, Withheld: 3, Invalid: 4}, Solved: 1, CurrentPool: 1,
		},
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

// NewMixed is New with the CPU on a node of its own, where it mines equihash.
func NewMixed() *Rig {
	r := New()
	s, earning := &r.Now, status.Condition{State: status.Earning}
	s.Rate, s.Devices[2].Rate, s.Devices[2].Shares.Accepted = 61_000_000, 12.5, 2
	s.Energy = status.Energy{KWh: 1.25, Cost: 0.375}
	s.Pools = append(s.Pools, status.Pool{
		Name: "node.example:8232", URL: "http://node.example:8232", Algorithm: "equihash", State: status.PoolMining,
		Job: "7", Height: 77, Difficulty: 30, NetworkDifficulty: 30, BlockSeconds: 200_000, Shares: status.Shares{Accepted: 2},
	})
	s.Groups = []status.Group{{Totals: s.Totals, Condition: earning, Devices: []string{"1", "0"}, Pools: []int{0, 1}}, {
		Totals:    status.Totals{Algorithm: "equihash", Unit: "Sol", Rate: 12.5, MeanRate: 12, ImpliedRate: 9, ImpliedFrom: 2, Shares: status.Shares{Accepted: 2}, CurrentPool: 2},
		Condition: earning, Devices: []string{"cpu"}, Pools: []int{2},
	}}
	return r
}
