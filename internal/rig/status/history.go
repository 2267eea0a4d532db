package status

import (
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
	Time        time.Time `json:"time"`
	Rate        float64   `json:"rate"`
	MeanRate    float64   `json:"mean_rate"`
	ImpliedRate float64   `json:"implied_rate"`
	Devices     []Point   `json:"devices"` // in the snapshot's order

	Height     uint32  `json:"-"`
	Difficulty float64 `json:"-"`
}

// A Point is one device's part of a sample.
type Point struct {
	Rate       float64 `json:"rate"`
	Celsius    *int    `json:"celsius,omitempty"`
	Milliwatts *int    `json:"milliwatts,omitempty"`

	Hashes uint64 `json:"-"` // since the start, as is Found
	Found  int    `json:"-"`
}

// A History keeps the latest samples of one algorithm. It is safe for concurrent use.
type History struct {
	mu        sync.Mutex
	algorithm string
	samples   []Sample
}

// Add takes a sample of the snapshot, unless that has no devices yet.
func (h *History) Add(s Snapshot) {
	if len(s.Devices) == 0 {
		return
	}
	sample := Sample{
		Time: s.Time, Rate: s.Rate, MeanRate: s.MeanRate, ImpliedRate: s.ImpliedRate,
		Height: s.Pool().Height, Difficulty: s.Pool().Difficulty,
	}
	for _, d := range s.Devices {
		sample.Devices = append(sample.Devices, Point{d.Rate, d.Sensors.Celsius, d.Sensors.Milliwatts, d.Hashes, d.Shares.Found()})
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if s.Algorithm != h.algorithm {
		h.algorithm, h.samples = s.Algorithm, nil
	}
	h.samples = append(h.samples[max(len(h.samples)+1-keptSamples, 0):], sample)
}

// Samples returns them oldest first.
func (h *History) Samples() []Sample {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.samples)
}
