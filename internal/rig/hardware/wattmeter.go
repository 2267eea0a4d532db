package hardware

import (
	"context"
	"sync"
	"time"

	"adit/internal/device"
	"adit/internal/device/nvidia/nvml"
	"adit/internal/rig/status"
)

// A Wattmeter measures the power that a device draws under a load.
type Wattmeter struct {
	library func() (nvml.Library, error)
}

// NewWattmeter leaves NVML alone until a GPU is measured.
func NewWattmeter(open func() (nvml.Library, error)) Wattmeter {
	return Wattmeter{sync.OnceValues(open)}
}

// During runs the load and returns the mean watts. That is 0 if the device has no sensor, or the load is too short.
func (m Wattmeter) During(info device.Info, load func()) float64 {
	measure := m.sensor(info)
	ctx, stop := context.WithCancel(context.Background())
	mean := make(chan float64, 1)
	go func() { mean <- measure(ctx) }()
	load()
	stop()
	select {
	case watts := <-mean:
		return watts
	case <-time.After(pollInterval): // NVML hangs
		return 0
	}
}

// sensor returns a function that gives the mean watts until its context ends.
func (m Wattmeter) sensor(info device.Info) func(context.Context) float64 {
	if info.Kind == device.CPU {
		p := new(Processor)
		return meanPower(func() status.Sensors {
			p.Sample()
			return p.Read()
		})
	}
	return func(ctx context.Context) float64 {
		switch card, counts := m.card(info); {
		case card == nil:
			return 0
		case counts:
			return countEnergy(ctx, card)
		default:
			return meanPower(card.Read)(ctx)
		}
	}
}

// card is nil if NVML does not know it.
func (m Wattmeter) card(info device.Info) (card nvml.Card, countsEnergy bool) {
	library, err := m.library()
	if err == nil {
		card, err = library.Card(info.PCIAddress)
	}
	if err != nil {
		return nil, false
	}
	_, countsEnergy = card.Millijoules()
	return card, countsEnergy
}

// ShortestLoad is how long a load on a card must last for its watts to be within about 1%.
func (m Wattmeter) ShortestLoad(info device.Info) time.Duration {
	if _, counts := m.card(info); counts {
		return 850 * time.Millisecond
	}
	return 1700 * time.Millisecond
}

// every calls sample at each interval from a lag on, until the context ends.
func every(ctx context.Context, lag, interval time.Duration, sample func()) {
	for wait := lag; ; wait = interval {
		select {
		case <-time.After(wait):
			sample()
		case <-ctx.Done():
			return
		}
	}
}

func meanPower(read func() status.Sensors) func(context.Context) float64 {
	const lag, interval = 1200 * time.Millisecond, 200 * time.Millisecond // a reading may be the mean of a second
	return func(ctx context.Context) float64 {
		var sum, count float64
		read() // a processor's power is the difference of two readings
		every(ctx, lag, interval, func() {
			if milliwatts := read().Milliwatts; milliwatts != nil {
				sum, count = sum+float64(*milliwatts), count+1
			}
		})
		return sum / max(count, 1) / 1000
	}
}

// countEnergy measures from one step of the card's counter to another, since it steps only every 20 to 100 ms.
func countEnergy(ctx context.Context, card nvml.Card) float64 {
	const lag, interval = 250 * time.Millisecond, 2 * time.Millisecond
	type step struct {
		at          time.Time
		millijoules uint64
	}
	var steps []step // the first is only the first reading
	every(ctx, lag, interval, func() {
		asked := time.Now() // a reading is of its call's start, and some calls take 14 ms
		if now, ok := card.Millijoules(); ok && (len(steps) == 0 || now > steps[len(steps)-1].millijoules) {
			steps = append(steps[:min(len(steps), 2)], step{asked, now})
		}
	})
	if len(steps) < 3 {
		return 0
	}
	return float64(steps[2].millijoules-steps[1].millijoules) / 1000 / steps[2].at.Sub(steps[1].at).Seconds()
}
