package hardware

import (
	"context"
	"sync"
	"time"

	"adit/internal/device"
	"adit/internal/device/nvidia/nvml"
	"adit/internal/rig/status"
)

const (
	// powerLag is how long a load must last before a reading shows it: recent cards give their mean over a second.
	powerLag      = time.Second
	powerInterval = 200 * time.Millisecond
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
	read := m.sensor(info)
	ctx, stop := context.WithCancel(context.Background())
	mean := make(chan float64, 1)
	go func() {
		var sum, count float64
		began := time.Now()
		for tick := time.Tick(powerInterval); ; {
			select {
			case <-tick:
			case <-ctx.Done():
				mean <- sum / max(count, 1) / 1000
				return
			}
			if milliwatts := read().Milliwatts; milliwatts != nil && time.Since(began) > powerLag+powerInterval/2 {
				sum, count = sum+float64(*milliwatts), count+1
			}
		}
	}()
	load()
	stop()
	select {
	case watts := <-mean:
		return watts
	case <-time.After(pollInterval): // NVML hangs
		return 0
	}
}

func (m Wattmeter) sensor(info device.Info) func() status.Sensors {
	if info.Kind == device.CPU {
		p := new(Processor)
		return func() status.Sensors {
			p.Sample()
			return p.Read()
		}
	}
	if library, err := m.library(); err == nil {
		if card, err := library.Card(info.PCIAddress); err == nil {
			return card.Read
		}
	}
	return func() status.Sensors { return status.Sensors{} }
}
