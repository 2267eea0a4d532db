package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"adit/internal/cli/config"
	"adit/internal/device"
	"adit/internal/device/cpu"
	"adit/internal/device/gpu"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/report"
	"adit/internal/rig"
)

// NiceHash Miner looks for these words, as they are spelled.
var errNoSuchDevice = errors.New("Non-existant CUDA device") //nolint:misspell,staticcheck // see above

// processors is how many the process may use, read before newCPU changes the setting.
var processors = runtime.GOMAXPROCS(0)

// intensityCount is the nonces in a range, as ccminer computes it, or 0 for automatic.
func intensityCount(intensity float64) uint32 {
	if intensity < 8 {
		return 0
	}
	power, fraction := math.Modf(intensity)
	return 1<<int(power) + 256*uint32(math.Ldexp(fraction, int(power)-8))
}

// assignDevices returns the chosen devices with their settings.
func (a *app) assignDevices(o config.Devices, log report.Log) (assigned []rig.Device, err error) {
	devices, err := chooseDevices(o, sync.OnceValues(a.gpus), log)
	if err != nil {
		return nil, err
	}
	gpus := 0
	for position, d := range devices {
		info := d.Info()
		if slices.ContainsFunc(devices[:position], func(other device.Device) bool { return other.Info().ID() == info.ID() }) {
			log.Warnf("-d names %s twice; one worker keeps it busy", info.Label())
			continue
		}
		if info.Kind == device.GPU {
			gpus++
			if o.GPULimit > 0 && gpus > o.GPULimit {
				continue
			}
		}
		assigned = append(assigned, configure(d, o, position, log))
	}
	if o.GPULimit > 0 && gpus == 0 {
		log.Warnf("-t counts GPUs; the CPU's threads are set with --cpu-threads")
	}
	return assigned, nil
}

func configure(d device.Device, o config.Devices, position int, log report.Log) rig.Device {
	assigned, info := rig.Device{Changes: cardChanges(o, position)}, d.Info()
	assigned.Device = d
	if len(o.Intensities) > 0 {
		intensity := o.Intensities[min(position, len(o.Intensities)-1)]
		assigned.FixedCount = intensityCount(intensity)
		if assigned.FixedCount > 0 {
			unit := map[device.Kind]string{device.GPU: "cuda threads", device.CPU: "nonces a range"}[info.Kind]
			log.Infof("%s: Intensity set to %g, %d %s", info.Label(), intensity, assigned.FixedCount, unit)
		}
	}
	if card, ok := d.(*gpu.Device); ok && o.SharedBytes > 0 {
		card.Target.SharedBytes = min(card.Target.SharedBytes, o.SharedBytes)
		log.Infof("%s: using at most %d KiB of shared memory", info.Label(), card.Target.SharedBytes>>10)
	}
	return assigned
}

// chooseDevices returns a device for each name, or the default ones.
func chooseDevices(o config.Devices, listGPUs func() ([]device.Device, error), log report.Log) (chosen []device.Device, err error) {
	for _, name := range o.Names {
		d, err := findDevice(o, name, listGPUs)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, d)
	}
	if len(chosen) > 0 {
		return chosen, nil
	}

	gpus, err := listGPUs()
	switch {
	case errors.Is(err, cuda.ErrNoDriver):
		log.Infof("No NVIDIA driver is installed, so the CPU is used")
		return []device.Device{newCPU(o)}, nil
	case err == nil && len(gpus) == 0:
		err = errors.New("the NVIDIA driver shows no GPU")
	}
	if err != nil {
		return nil, fmt.Errorf("%w; to use the CPU instead, add -d cpu", err)
	}
	return gpus, nil
}

// newCPU leaves Go's scheduler room beside the hashing threads. With no idle P, it polls the network only every 10 ms
// or so, and new jobs, shares and GPUs all wait.
func newCPU(o config.Devices) device.Device {
	const spare = 2 // one checks candidates, one does everything else
	threads := processors
	if len(o.Names) > 1 { // a GPU works too, and its next launch must not wait for a core
		threads = max(threads-1, 1)
	}
	threads = cmp.Or(o.CPUThreads, threads)
	runtime.GOMAXPROCS(max(processors, threads+spare))
	return cpu.New(threads, cpuPath(o))
}

// findDevice reads one item of -d. The driver is left alone unless the item needs it.
func findDevice(o config.Devices, name string, listGPUs func() ([]device.Device, error)) (device.Device, error) {
	if strings.EqualFold(name, "cpu") {
		return newCPU(o), nil
	}
	gpus, err := listGPUs()
	if errors.Is(err, cuda.ErrNoDriver) {
		return nil, fmt.Errorf("%w %q: no NVIDIA driver is installed, so there is only 'cpu'", errNoSuchDevice, name)
	} else if err != nil {
		return nil, err
	}
	if d := matchGPU(gpus, name); d != nil {
		return d, nil
	}
	return nil, fmt.Errorf("%w %q among %s; 'adit devices' lists them", errNoSuchDevice, name, report.Count(len(gpus), "GPU"))
}

// matchGPU takes an index, or a part of a name with an optional "#N" for the Nth match. A number of three digits or
// more is a part of a name, such as 4090.
func matchGPU(gpus []device.Device, name string) device.Device {
	index, err := strconv.Atoi(name)
	byIndex := err == nil && len(name) <= 2

	part, ordinal, numbered := strings.Cut(name, "#")
	nth := 1
	if numbered {
		nth, _ = strconv.Atoi(ordinal) // 0 if malformed, which matches nothing
	}
	fold := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, " ", "")) }
	for _, d := range gpus {
		info := d.Info()
		if byIndex && info.Index == index || !byIndex && part != "" && strings.Contains(fold(info.Name), fold(part)) {
			nth--
			if nth == 0 {
				return d
			}
		}
	}
	return nil
}
