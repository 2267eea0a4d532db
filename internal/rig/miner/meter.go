package miner

import (
	"sync"
	"time"
)

const (
	// meterSteps is about how many readings a meter keeps of a window.
	meterSteps = 10
	// minReadings are kept however old they are, since a range may outlast the window and several may end together.
	minReadings = 4
)

// meter counts one device's finished hashes.
type meter struct {
	window time.Duration // how far back the rate looks

	mu        sync.Mutex
	latest    reading
	history   []reading // before latest, oldest first; none while stopped
	stepBegan time.Time
	idle      bool // the device has no range
}

type reading struct {
	at     time.Time
	hashes uint64
	wait   time.Duration // the longest for a range's end, since the reading before
}

// start is called as each range starts. A break that outlasted the window is no part of the rate.
func (m *meter) start(now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.history) == 0 || m.idle && now.Sub(m.latest.at) > m.window {
		m.latest = reading{at: now, hashes: m.latest.hashes}
		m.history = []reading{m.latest}
	}
	m.idle = false
}

func (m *meter) add(now time.Time, hashes uint32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before := m.latest
	m.latest = reading{now, before.hashes + uint64(hashes), max(before.wait, now.Sub(before.at))}
	if len(m.history) == 0 {
		return
	}
	// A step's last reading is the one kept, so that the rate never starts among ranges that end together.
	if now.Sub(m.stepBegan) >= m.window/meterSteps {
		if before.at.After(m.history[len(m.history)-1].at) {
			m.history = append(m.history, before)
		}
		m.stepBegan, m.latest.wait = now, now.Sub(before.at)
	}
	for len(m.history) > minReadings && now.Sub(m.history[0].at) > m.window {
		m.history = m.history[1:]
	}
}

// setIdle says that the device is out of work, so that no range's end is to be waited for.
func (m *meter) setIdle() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.idle = true
}

// stop takes the rate to 0 at once.
func (m *meter) stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.history = nil
}

func (m *meter) read() reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.latest
}

// overdue is how long ago the next range should have ended, going by the last ones. It is negative until then.
func (m *meter) overdue(now time.Time) time.Duration {
	silence := now.Sub(m.latest.at)
	if m.idle {
		return silence
	}
	longest := m.latest.wait
	for _, r := range m.history {
		longest = max(longest, r.wait)
	}
	return silence - longest*3/2
}

// countedTo returns the end of the last range, and whether the time since is that of a range that will yet be counted.
func (m *meter) countedTo(now time.Time) (_ time.Time, busy bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.latest.at, len(m.history) > 0 && m.overdue(now) <= 0
}

// rate is the recent hashes a second, from one range's end to another's. Once the next is overdue, as when the device
// hangs, it falls to 0 within the window.
func (m *meter) rate() float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.history) == 0 || !m.latest.at.After(m.history[0].at) {
		return 0
	}
	first := m.history[0]
	left := 1 - min(max(m.overdue(time.Now()), 0), m.window).Seconds()/m.window.Seconds()
	return left * float64(m.latest.hashes-first.hashes) / m.latest.at.Sub(first.at).Seconds()
}
