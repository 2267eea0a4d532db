package cli

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/pflag"

	"adit/internal/device"
	"adit/internal/device/cpu"
	"adit/internal/device/gpu"
	"adit/internal/miner"
	"adit/internal/report"
)

var errNoSuchDevice = errors.New("no such device")

// processors is how many the process may use, read before newCPU changes the setting.
var processors = runtime.GOMAXPROCS(0)

// deviceOptions choose devices and their settings.
type deviceOptions struct {
	names       string
	cpuThreads  int
	gpuLimit    int
	intensities []float64
}

func (o *deviceOptions) addFlags(flags *pflag.FlagSet) {
	o.cpuThreads = processors
	flags.StringVarP(&o.names, "devices", "d", "",
		"a comma-separated `LIST` of GPU numbers, parts of GPU names, and 'cpu' (default every GPU, or with no NVIDIA driver the CPU)")
	flags.Var(whole(&o.cpuThreads, 1, 4096), "cpu-threads", "threads to hash on, if the CPU is used")
}

func (o *deviceOptions) addTuningFlags(flags *pflag.FlagSet) {
	flags.VarP(whole(&o.gpuLimit, 0, 9999), "threads", "t", "use only the first N GPUs; not CPU threads")
	flags.FuncP("intensity", "i", "a `LIST` in the order of -d: 2^N nonces a launch, N from 8 to 31 (default automatic)", o.setIntensities)
}

func (o *deviceOptions) setIntensities(list string) error {
	o.intensities = nil
	for text := range strings.SplitSeq(list, ",") {
		intensity := number{low: 0, high: 31, set: func(value float64) { o.intensities = append(o.intensities, value) }}
		if err := intensity.Set(strings.TrimSpace(text)); err != nil {
			return err
		}
	}
	return nil
}

// intensityCount is the nonces in a range, as ccminer reckons it, or 0 for automatic.
func intensityCount(intensity float64) uint32 {
	if intensity < 8 {
		return 0
	}
	power, fraction := math.Modf(intensity)
	return 1<<int(power) + 256*uint32(math.Ldexp(fraction, int(power)-8))
}

// assign returns the chosen devices with their settings.
func (o *deviceOptions) assign(listGPUs func() ([]device.Device, error), log report.Log) ([]miner.Assignment, error) {
	devices, err := o.choose(sync.OnceValues(listGPUs), log)
	if err != nil {
		return nil, err
	}
	var assignments []miner.Assignment
	gpus := 0
	for i, d := range devices {
		if d.Info().Kind == device.GPU {
			if gpus++; o.gpuLimit > 0 && gpus > o.gpuLimit {
				continue
			}
		}
		assignment := miner.Assignment{Device: d}
		if len(o.intensities) > 0 {
			intensity := o.intensities[min(i, len(o.intensities)-1)]
			if assignment.FixedCount = intensityCount(intensity); assignment.FixedCount > 0 {
				unit := map[device.Kind]string{device.GPU: "cuda threads", device.CPU: "nonces a range"}[d.Info().Kind]
				log.Infof("%s: Intensity set to %g, %d %s", d.Info().Label(), intensity, assignment.FixedCount, unit)
			}
		}
		assignments = append(assignments, assignment)
	}
	if o.gpuLimit > 0 && gpus == 0 {
		log.Warnf("-t counts GPUs; the CPU's threads are set with --cpu-threads")
	}
	return assignments, nil
}

func (o *deviceOptions) choose(listGPUs func() ([]device.Device, error), log report.Log) ([]device.Device, error) {
	if o.names == "" {
		gpus, err := listGPUs()
		switch {
		case errors.Is(err, gpu.ErrNoDriver):
			log.Infof("No NVIDIA driver is installed, so the CPU is used")
			return []device.Device{o.newCPU()}, nil
		case err == nil && len(gpus) == 0:
			err = errors.New("the NVIDIA driver shows no GPU")
		}
		if err != nil {
			return nil, fmt.Errorf("%w; to use the CPU instead, add -d cpu", err)
		}
		return gpus, nil
	}

	var chosen []device.Device
	for name := range strings.SplitSeq(o.names, ",") {
		d, err := o.find(strings.TrimSpace(name), listGPUs)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(chosen, func(other device.Device) bool { return other.Info().ID() == d.Info().ID() }) {
			log.Warnf("-d names %s twice; one worker keeps it busy", d.Info().Label())
		} else {
			chosen = append(chosen, d)
		}
	}
	return chosen, nil
}

// newCPU leaves Go's scheduler room beside the hashing threads. With none, it looks at the network only every 10 ms
// or so, and new jobs, shares and GPUs all wait.
func (o *deviceOptions) newCPU() device.Device {
	const spare = 2 // one checks candidates, one does everything else
	runtime.GOMAXPROCS(max(processors, o.cpuThreads+spare))
	return cpu.New(o.cpuThreads)
}

// find reads one item of -d. The driver is left alone unless the item needs it.
func (o *deviceOptions) find(name string, listGPUs func() ([]device.Device, error)) (device.Device, error) {
	if strings.EqualFold(name, "cpu") {
		return o.newCPU(), nil
	}
	gpus, err := listGPUs()
	if errors.Is(err, gpu.ErrNoDriver) {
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
			if nth--; nth == 0 {
				return d
			}
		}
	}
	return nil
}
