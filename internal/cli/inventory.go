package cli

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"adit/internal/algo"
	"adit/internal/cli/config"
	"adit/internal/device"
	"adit/internal/device/cpu"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/report"
)

// NiceHash Miner looks for these words, as they are spelled.
var errNoSuchDevice = errors.New("Non-existant CUDA device") //nolint:misspell,staticcheck // see above

// processors is how many the process may use, read before newCPU changes the setting.
var processors = runtime.GOMAXPROCS(0)

// An inventory makes each device once, so that a new plan has the same ones as the last.
type inventory struct {
	gpus func() ([]device.Device, error)
	cpus map[device.Info]device.Device
}

func (a *app) newInventory() *inventory {
	return &inventory{gpus: sync.OnceValues(a.gpus), cpus: map[device.Info]device.Device{}}
}

// choose lists the IDs of the devices that -d names, or else of the default ones for the algorithms.
func (inv *inventory) choose(o config.Devices, algorithms []*algo.Algorithm, log report.Log) ([]string, error) {
	if len(o.Names) > 0 {
		return inv.resolve(o.Names)
	}
	if len(algorithms) > 0 && !slices.ContainsFunc(algorithms, func(a *algo.Algorithm) bool { return !a.PrefersCPU }) {
		log.Infof("%s runs better on a CPU than on a GPU, so the CPU is used; -d chooses other devices", algorithms[0].Name)
		return []string{cpuID}, nil
	}

	gpus, err := inv.gpus()
	switch {
	case errors.Is(err, cuda.ErrNoDriver):
		log.Infof("No NVIDIA driver is installed, so the CPU is used")
		return []string{cpuID}, nil
	case err == nil && len(gpus) == 0:
		err = errors.New("the NVIDIA driver shows no GPU")
	}
	if err != nil {
		return nil, fmt.Errorf("%w; to use the CPU instead, add -d cpu", err)
	}
	return idsOf(gpus), nil
}

func idsOf(devices []device.Device) (ids []string) {
	for _, d := range devices {
		ids = append(ids, d.Info().ID())
	}
	return ids
}

// resolve gives the ID of each item of a list such as -d's. The driver is left alone unless an item needs it.
func (inv *inventory) resolve(names []string) (ids []string, _ error) {
	for _, name := range names {
		id := cpuID
		if !strings.EqualFold(name, cpuID) {
			d, err := inv.findGPU(name)
			if err != nil {
				return nil, err
			}
			id = d.Info().ID()
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// processor is the same device for as long as its threads and its path are.
func (inv *inventory) processor(o config.Devices, besideGPU bool) device.Device {
	d := newCPU(o, besideGPU)
	if inv.cpus[d.Info()] == nil {
		inv.cpus[d.Info()] = d
	}
	return inv.cpus[d.Info()]
}

// newCPU leaves Go's scheduler room beside the hashing threads. With no idle P, it polls the network only every 10 ms
// or so, and new jobs, shares and GPUs all wait.
func newCPU(o config.Devices, besideGPU bool) device.Device {
	const spare = 2 // one checks candidates, one does everything else
	threads := processors
	if besideGPU { // its next launch must not wait for a core
		threads = max(threads-1, 1)
	}
	threads = cmp.Or(o.CPUThreads, threads)
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), threads+spare))
	return cpu.New(threads, cpuPath(o))
}

func (inv *inventory) findGPU(name string) (device.Device, error) {
	gpus, err := inv.gpus()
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
