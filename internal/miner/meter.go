package miner

import (
	"slices"
	"sync"
	"time"
)

// meterSteps is about how many readings a meter keeps.
const meterSteps = 10

// meter counts one device's finished hashes.
type meter struct {
	window time.Duration // how far back the rate looks

	mu      sync.Mutex
	latest  reading
	history []reading // within the window, oldest first
}

type reading struct {
	at     time.Time
	hashes uint64
}

func (m *meter) start(now time.Time) { m.add(now, 0) }

func (m *meter) add(now time.Time, hashes uint32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.latest = reading{now, m.latest.hashes + uint64(hashes)}
	if len(m.history) == 0 || now.Sub(m.history[len(m.history)-1].at) >= m.window/meterSteps {
		m.forget(now)
		m.history = append(m.history, m.latest)
	}
}

// stop takes the rate to 0 at once.
func (m *meter) stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.history = nil
}

func (m *meter) forget(now time.Time) {
	m.history = slices.DeleteFunc(m.history, func(r reading) bool { return now.Sub(r.at) > m.window })
}

func (m *meter) read() reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.latest
}

// rate is the recent hashes a second. It is measured up to now, so it falls to 0 when the device hangs.
func (m *meter) rate() float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	m.forget(now)
	if len(m.history) == 0 || !now.After(m.history[0].at) {
		return 0
	}
	return float64(m.latest.hashes-m.history[0].hashes) / now.Sub(m.history[0].at).Seconds()
}
