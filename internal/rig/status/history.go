package status

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	// SampleInterval is the time between the samples of a History.
	SampleInterval = time.Second

	keptSamples = 900
)

// A Sample is the part of a snapshot that is worth a chart.
type Sample struct {
	Time    time.Time `json:"time"`
	Rates             // of the first group's algorithm
	Groups  []Rates   `json:"groups,omitempty"` // in the snapshot's order, as are the devices
	Devices []Point   `json:"devices"`

	layout string
}

// Rates are those of some Totals.
type Rates struct {
	Rate        float64 `json:"rate"`
	MeanRate    float64 `json:"mean_rate"`
	ImpliedRate float64 `json:"implied_rate"`
}

func (t Totals) rates() Rates { return Rates{t.Rate, t.MeanRate, t.ImpliedRate} }

// A Point is one device's part of a sample.
type Point struct {
	Rate       float64 `json:"rate"`
	Celsius    *int    `json:"celsius,omitempty"`
	Milliwatts *int    `json:"milliwatts,omitempty"`

	Hashes     uint64  `json:"-"` // since the start, as is Found
	Found      int     `json:"-"`
	Height     uint32  `json:"-"`
	Difficulty float64 `json:"-"`
}

// layout says which device mines what. Samples of two layouts do not belong in one chart.
func (s Snapshot) layout() (text string) {
	for _, g := range s.AllGroups() {
		text += fmt.Sprint(g.Algorithm, g.Devices)
	}
	return text
}

// Fitting returns a history if it is of the snapshot's devices and algorithms. After a change it is not, until the next sample.
func (s Snapshot) Fitting(history []Sample) []Sample {
	if len(history) > 0 && history[0].layout != s.layout() {
		return nil
	}
	return history
}

// A History keeps the latest samples since the devices or their algorithms changed. It is safe for concurrent use.
type History struct {
	mu      sync.Mutex
	samples []Sample
}

// Add takes a sample of the snapshot, unless that has no devices yet.
func (h *History) Add(s Snapshot) {
	if len(s.Devices) == 0 {
		return
	}
	sample := Sample{Time: s.Time, Rates: s.rates(), layout: s.layout()}
	for _, g := range s.Groups {
		sample.Groups = append(sample.Groups, g.rates())
	}
	for _, d := range s.Devices {
		p := s.Pools[s.GroupOf(d).CurrentPool]
		sample.Devices = append(sample.Devices, Point{d.Rate, d.Sensors.Celsius, d.Sensors.Milliwatts, d.Hashes, d.Shares.Found(), p.Height, p.Difficulty})
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.samples = s.Fitting(h.samples)
	h.samples = append(h.samples[max(len(h.samples)+1-keptSamples, 0):], sample)
}

// Samples returns them oldest first.
func (h *History) Samples() []Sample {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.samples)
}
