// Package hardware manages the cards while they mine: it reads their sensors, pauses one that is too hot, and sets
// clocks and power limits, which it puts back.
package hardware

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"adit/internal/device"
	"adit/internal/device/nvidia/nvml"
	"adit/internal/report"
	"adit/internal/rig/status"
)

const (
	pollInterval = 2 * time.Second

	// maxReadingAge is how long a reading is shown when no newer one comes, as from a card that hangs.
	maxReadingAge = 10 * time.Second

	// defaultHysteresis, in degrees, keeps a hot card from starting and stopping at every reading.
	defaultHysteresis = 5

	// undoTimeout is how long a hung driver may delay the end. The guard then has another try.
	undoTimeout = 5 * time.Second
)

// Limits are the operator's rules for all cards.
type Limits struct {
	MaxCelsius    float64 // a card pauses above it; 0 is no limit
	ResumeCelsius float64 // and goes on at or under this; 0 is defaultHysteresis under MaxCelsius
	KeepChanges   bool    // leave clocks and power limits as they were set
}

// A GPU is a card to manage.
type GPU struct {
	Info      device.Info
	Changes   []Change
	SetPaused func(reason string) // "" resumes
}

// Config is all that a Monitor needs besides its cards.
type Config struct {
	Limits
	Open func() (nvml.Library, error)
	// StartGuard starts a process that runs Guard on what is written to it. It is called only if there are changes.
	StartGuard func() (io.WriteCloser, error)
	Log        report.Log
}

// A Monitor runs once. Its methods are safe for concurrent use.
type Monitor struct {
	Config
	gpus   []GPU
	driver atomic.Pointer[string]

	mu     sync.Mutex
	latest map[string]sample // by PCI address
}

type sample struct {
	identity *status.Identity
	reading  status.Sensors
	at       time.Time
}

// NewMonitor does not touch NVML yet.
func NewMonitor(config Config, gpus []GPU) *Monitor {
	return &Monitor{Config: config, gpus: gpus, latest: map[string]sample{}}
}

func (m *Monitor) hasChanges() bool {
	return slices.ContainsFunc(m.gpus, func(g GPU) bool { return len(g.Changes) > 0 })
}

// Run manages the cards until ctx ends, and then undoes its changes. NVML shares the driver's locks with CUDA, so
// it is left alone until idle is closed, unless a card is waiting for its settings.
func (m *Monitor) Run(ctx context.Context, idle <-chan struct{}) {
	if len(m.gpus) == 0 {
		return
	}
	journal := io.Discard
	if !m.hasChanges() {
		select {
		case <-idle:
		case <-ctx.Done():
			return
		}
	} else if !m.KeepChanges {
		if guard, err := m.StartGuard(); err != nil {
			m.Log.Warnf("Clocks and power limits will not be put back if adit is killed: %v", err)
		} else {
			defer guard.Close()
			journal = guard
		}
	}

	done := make(chan struct{})
	go func() {
		defer close(done)
		m.watchAll(ctx, journal)
	}()
	<-ctx.Done()
	if !m.hasChanges() || m.KeepChanges {
		return // there is nothing to undo, so a hung driver is not waited for
	}
	select {
	case <-done:
	case <-time.After(undoTimeout):
		m.Log.Errorf("NVML does not answer, so a card may keep its clocks or its power limit")
	}
}

func (m *Monitor) watchAll(ctx context.Context, journal io.Writer) {
	library, err := m.Open()
	if err != nil {
		m.Log.Warnf("No sensors%s: %v", m.consequences(m.hasChanges()), err)
		return
	}
	m.driver.Store(new(library.DriverVersion()))

	// A goroutine for each card, so that one that hangs stops no other's readings.
	var watching sync.WaitGroup
	for _, gpu := range m.gpus {
		watching.Go(func() {
			card, err := library.Card(gpu.Info.PCIAddress)
			if err != nil {
				m.Log.Warnf("%s: no sensors%s: %v", gpu.Info.Label(), m.consequences(len(gpu.Changes) > 0), err)
				return
			}
			m.watch(ctx, gpu, card, journal)
		})
	}
	watching.Wait()
}

func (m *Monitor) consequences(hasChanges bool) (text string) {
	if m.MaxCelsius > 0 {
		text += ", and --max-temp is not enforced"
	}
	if hasChanges {
		text += ", and clocks and power limits are not set"
	}
	return text
}

func (m *Monitor) watch(ctx context.Context, gpu GPU, card nvml.Card, journal io.Writer) {
	identity := card.Identify()
	t := tuner{card: card, journal: journal, log: m.Log}
	for _, change := range gpu.Changes {
		if ctx.Err() != nil {
			break
		}
		c := change.resolve(identity)
		if err := t.apply(gpu.Info, c); err != nil {
			m.Log.Warnf("%s: cannot set the %s to %s: %v", gpu.Info.Label(), c.Setting, c.amount(), err)
		} else {
			m.Log.Infof("%s: %s set to %s", gpu.Info.Label(), c.Setting, c.amount())
		}
	}
	if !m.KeepChanges {
		defer t.undoAll()
	}

	th := thermostat{gpu: gpu, max: m.MaxCelsius, resume: cmp.Or(m.ResumeCelsius, m.MaxCelsius-defaultHysteresis), log: m.Log}
	for tick := time.Tick(pollInterval); ctx.Err() == nil; {
		reading := card.Read()
		m.mu.Lock()
		m.latest[gpu.Info.PCIAddress] = sample{&identity, reading, time.Now()}
		m.mu.Unlock()
		th.observe(reading.Celsius)
		select {
		case <-tick:
		case <-ctx.Done():
		}
	}
}

// Sensors returns a card's latest reading, without calling NVML. The identity is nil before the first.
func (m *Monitor) Sensors(pciAddress string) (*status.Identity, status.Sensors) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.latest[pciAddress]
	if time.Since(s.at) > maxReadingAge {
		return s.identity, status.Sensors{}
	}
	return s.identity, s.reading
}

// Driver is the driver's version, once it is known.
func (m *Monitor) Driver() string { return *cmp.Or(m.driver.Load(), new("")) }
