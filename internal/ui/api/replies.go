package api

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"adit/internal/rig/status"
)

// Consumers depend on the keys, their order and their decimals. HiveOS takes every field of threads that contains
// "KHS=", "TEMP=", "FAN=" or "BUS=", so no key may be added that ends so.

const maxHistory = 50

// summary has a record for each algorithm.
func summary(c call) (string, error) {
	s := c.rig.Snapshot()
	var reply strings.Builder
	for _, g := range s.ByAlgorithm() {
		p := s.Pools[g.CurrentPool]
		var paused float64
		for _, n := range g.Pools {
			paused += s.Pools[n].PausedSeconds
		}
		reply.WriteString(record(
			text("NAME", "adit"), text("VER", s.Version), text("API", "1.9"), text("ALGO", g.Algorithm), whole("GPUS", len(g.Devices)),
			kiloRate(g.Rate), whole("SOLV", g.Solved), whole("ACC", g.Shares.Accepted), whole("REJ", g.Shares.Refused()),
			decimal("ACCMN", 60*float64(g.Shares.Accepted)/max(s.UptimeSeconds, 1), 3),
			decimal("DIFF", cmp.Or(p.NetworkDifficulty, p.Difficulty), 6), decimal("NETKHS", p.NetworkRate/1000, 0),
			whole("POOLS", len(g.Pools)), whole("WAIT", paused), whole("UPTIME", s.UptimeSeconds), whole("TS", s.Time.Unix()),
		))
	}
	return reply.String(), nil
}

// algorithmOf is the last field of a device's records, if the rig mines several.
func algorithmOf(d status.Device, s status.Snapshot) []string {
	if len(s.ByAlgorithm()) == 1 {
		return nil
	}
	return []string{text("ALGO", s.GroupOf(d).Algorithm)}
}

// withCPUAsGPU gives the CPU a Card, numbered after the last GPU, since the API knows only GPUs.
func withCPUAsGPU(devices []status.Device) []status.Device {
	next := 0
	for _, d := range devices {
		if d.Card != nil {
			next = max(next, d.Card.Number+1)
		}
	}
	devices = slices.Clone(devices)
	for i := range devices {
		devices[i].Card = cmp.Or(devices[i].Card, &status.Card{Number: next})
	}
	return devices
}

func identify(d status.Device) []string {
	bus := int64(-1)
	if parts := strings.Split(d.Card.PCIAddress, ":"); len(parts) == 3 {
		bus, _ = strconv.ParseInt(parts[1], 16, 0)
	}
	return []string{whole("GPU", d.Card.Number), whole("BUS", bus), text("CARD", d.Name)}
}

// temperature is never 0.0 for a working device, which HiveOS would take for dead and show with no hash rate.
func temperature(d status.Device) string {
	switch {
	case d.Sensors.Celsius != nil && *d.Sensors.Celsius != 0:
		return decimal("TEMP", float64(*d.Sensors.Celsius), 1)
	case d.State == status.DeviceDropped:
		return decimal("TEMP", 0, 1)
	}
	return decimal("TEMP", 0.1, 1)
}

func fanAndClocks(d status.Device) []string {
	return []string{
		sensor("FAN", d.Sensors.FanPercent), sensor("RPM", d.Sensors.FanRPM),
		whole("FREQ", d.Card.ClockMHz), whole("MEMFREQ", d.Card.MemoryClockMHz),
		sensor("GPUF", d.Sensors.CoreMHz), sensor("MEMF", d.Sensors.MemoryMHz),
	}
}

func threads(c call) (string, error) {
	s := c.rig.Snapshot()
	var reply strings.Builder
	for _, d := range withCPUAsGPU(s.Devices) {
		reply.WriteString(record(slices.Concat(identify(d), []string{temperature(d), sensor("POWER", d.Sensors.Milliwatts)}, fanAndClocks(d), []string{
			kiloRate(d.Rate), decimal("KHW", d.HashesPerJoule/1000, 5), sensor("PLIM", d.Sensors.LimitMilliwatts),
			whole("ACC", d.Shares.Found()), whole("REJ", d.Shares.Invalid), whole("HWF", d.Faults),
			decimal("I", math.Log2(float64(max(d.RangeSize, 1))), 1), whole("THR", d.RangeSize),
		}, algorithmOf(d, s))...))
	}
	return reply.String(), nil
}

func hardwareInfo(c call) (string, error) {
	s := c.rig.Snapshot()
	var reply strings.Builder
	for _, d := range s.Devices {
		if d.Card == nil {
			continue
		}
		id := cmp.Or(d.Card.Identity, &status.Identity{Index: -1})
		state := ""
		if d.Sensors.PerformanceState != nil {
			state = fmt.Sprint("P", *d.Sensors.PerformanceState)
		}
		reply.WriteString(record(slices.Concat(identify(d), []string{whole("SM", d.Card.SM*10), whole("MEM", d.Card.MemoryBytes>>20), temperature(d)}, fanAndClocks(d), []string{
			text("PST", state), sensor("POWER", d.Sensors.Milliwatts), sensor("PLIM", d.Sensors.LimitMilliwatts),
			text("VID", fmt.Sprintf("%x", id.VendorID)), text("PID", fmt.Sprintf("%x", id.ProductID)),
			whole("NVML", id.Index), whole("NVAPI", -1), text("SN", id.Serial), text("BIOS", id.BIOS),
		})...))
	}
	processor := c.rig.Processor()
	return reply.String() + record(
		text("OS", runtime.GOOS), text("NVDRIVER", s.Driver), whole("CPUS", runtime.NumCPU()),
		sensor("CPUTEMP", processor.Celsius), sensor("CPUFREQ", processor.CoreMHz),
	), nil
}

func poolInfo(c call) (string, error) {
	s := c.rig.Snapshot()
	p := s.Pool()
	if c.argument != "" {
		n, err := c.number()
		if err != nil || n >= len(s.Pools) {
			return "fail|", nil
		}
		p = s.Pools[n]
	}
	var sinceShare float64
	if !p.LastShare.IsZero() {
		sinceShare = s.Time.Sub(p.LastShare).Seconds()
	}
	return record(
		text("POOL", p.Name), text("ALGO", p.Algorithm), text("URL", p.URL), text("USER", p.User),
		whole("SOLV", p.Solved), whole("ACC", p.Shares.Accepted), whole("REJ", p.Shares.Refused()), whole("STALE", p.Shares.Withheld),
		whole("H", p.Height), text("JOB", p.Job), decimal("DIFF", p.Difficulty, 6), decimal("BEST", p.BestShare, 6),
		whole("N2SZ", p.Extranonce2Size), text("N2", "0x"+p.Extranonce2), whole("PING", 1000*p.LatencySeconds), whole("DISCO", p.Disconnects),
		whole("WAIT", p.PausedSeconds), whole("UPTIME", p.MiningSeconds), whole("LAST", sinceShare),
	), nil
}

// history gives a record for each second of each device, or only of the one whose index is the argument.
func history(c call) (string, error) {
	rig := c.rig.Snapshot()
	samples := rig.Fitting(c.rig.History())
	var reply strings.Builder
	for n, d := range withCPUAsGPU(rig.Devices) {
		if c.argument != "" && c.argument != strconv.Itoa(n) {
			continue
		}
		for i := max(len(samples)-maxHistory, 1); i < len(samples); i++ {
			s, now, before := samples[i], samples[i].Devices[n], samples[i-1].Devices[n]
			reply.WriteString(record(append([]string{
				whole("GPU", d.Card.Number), whole("H", now.Height), kiloRate(now.Rate), decimal("DIFF", now.Difficulty, 6),
				whole("COUNT", now.Hashes-before.Hashes), whole("FOUND", now.Found-before.Found), whole("ID", s.Time.Unix()), whole("TS", s.Time.Unix()),
			}, algorithmOf(d, rig)...)...))
		}
	}
	return reply.String(), nil
}
