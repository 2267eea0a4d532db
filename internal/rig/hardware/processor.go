package hardware

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"adit/internal/rig/status"
)

// ReadProcessor gives the CPU's temperature and clock, where sys is Linux's /sys and has them.
func ReadProcessor(sys fs.FS) (r status.Sensors) {
	read := func(name string) string {
		text, _ := fs.ReadFile(sys, name)
		return strings.TrimSpace(string(text))
	}
	thousands := func(name string) *int {
		if n, err := strconv.Atoi(read(name)); err == nil {
			return new(n / 1000)
		}
		return nil
	}
	r.CoreMHz = thousands("devices/system/cpu/cpu0/cpufreq/scaling_cur_freq")
	names, _ := fs.Glob(sys, "class/hwmon/hwmon*/name")
	for _, name := range names {
		if slices.Contains([]string{"coretemp", "k10temp", "zenpower", "cpu_thermal"}, read(name)) {
			r.Celsius = thousands(path.Join(path.Dir(name), "temp1_input"))
			break
		}
	}
	return r
}
