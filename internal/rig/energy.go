package rig

import (
	"sync"
	"time"

	"adit/internal/rig/status"
)

// An energyMeter adds up the power that the devices draw, whether they hash or not.
type energyMeter struct {
	mu       sync.Mutex
	last     time.Time
	total    status.Energy
	byDevice map[string]status.Energy
}

// add takes the snapshot's power for the time since the last one.
func (m *energyMeter) add(s status.Snapshot, price float64) {
	const longestStep = 5 * status.SampleInterval // after a longer one the process was suspended
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byDevice == nil {
		m.byDevice, m.last = map[string]status.Energy{}, s.Time.Add(-status.SampleInterval)
	}
	hours := min(s.Time.Sub(m.last), longestStep).Hours()
	m.last = s.Time
	for _, d := range s.Devices {
		if d.Sensors.Milliwatts != nil {
			kWh := float64(*d.Sensors.Milliwatts) / 1e6 * hours
			plus := func(e status.Energy) status.Energy { return status.Energy{KWh: e.KWh + kWh, Cost: e.Cost + kWh*price} }
			m.total, m.byDevice[d.ID] = plus(m.total), plus(m.byDevice[d.ID])
		}
	}
}

func (m *energyMeter) fill(s *status.Snapshot) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s.Energy = m.total
	for i, d := range s.Devices {
		s.Devices[i].Energy = m.byDevice[d.ID]
	}
}
