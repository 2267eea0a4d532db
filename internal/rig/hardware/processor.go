package hardware

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"adit/internal/rig/status"
)

// A Processor has the CPU's sensors, as far as Linux shows them. Its methods are safe for concurrent use.
type Processor struct {
	Sys fs.FS // nil is /sys

	mu          sync.Mutex
	sampled     time.Time
	microjoules map[string]int64 // by package, at that time
	milliwatts  *int
}

func (p *Processor) sys() fs.FS {
	if p.Sys == nil {
		return os.DirFS("/sys")
	}
	return p.Sys
}

func (p *Processor) text(name string) string {
	text, _ := fs.ReadFile(p.sys(), name)
	return strings.TrimSpace(string(text))
}

func (p *Processor) number(name string) (int64, bool) {
	n, err := strconv.ParseInt(p.text(name), 10, 64)
	return n, err == nil
}

// folders lists those that match a pattern and whose file "name" fits.
func (p *Processor) folders(pattern string, fits func(name string) bool) (found []string) {
	names, _ := fs.Glob(p.sys(), pattern+"/name")
	for _, name := range names {
		if fits(p.text(name)) {
			found = append(found, path.Dir(name))
		}
	}
	return found
}

// Read gives the temperature and the clock, and the power between the last two samples.
func (p *Processor) Read() (r status.Sensors) {
	thousands := func(name string) *int {
		if n, ok := p.number(name); ok {
			return new(int(n / 1000))
		}
		return nil
	}
	r.CoreMHz = thousands("devices/system/cpu/cpu0/cpufreq/scaling_cur_freq")
	isCPU := func(name string) bool {
		return slices.Contains([]string{"coretemp", "k10temp", "zenpower", "cpu_thermal"}, name)
	}
	if found := p.folders("class/hwmon/hwmon*", isCPU); len(found) > 0 {
		r.Celsius = thousands(found[0] + "/temp1_input")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	r.Milliwatts = p.milliwatts
	return r
}

// Sample reads each package's RAPL counter of energy, which most systems let only root do.
func (p *Processor) Sample() {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, counters := time.Now(), map[string]int64{}
	var used int64
	for _, zone := range p.folders("class/powercap/intel-rapl:*", func(name string) bool { return strings.HasPrefix(name, "package") }) {
		counter, ok := p.number(zone + "/energy_uj")
		if !ok {
			continue
		}
		counters[zone] = counter
		before, known := p.microjoules[zone]
		if counter < before {
			wrap, _ := p.number(zone + "/max_energy_range_uj")
			counter += wrap
		}
		if known {
			used += counter - before
		}
	}
	p.milliwatts = nil
	if elapsed := now.Sub(p.sampled).Seconds(); used > 0 && elapsed > 0 {
		p.milliwatts = new(int(float64(used) / 1000 / elapsed))
	}
	p.sampled, p.microjoules = now, counters
}
