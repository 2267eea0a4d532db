package cli

import (
	"math"
	"slices"
	"strconv"

	"adit/internal/algo"
	"adit/internal/cli/config"
	"adit/internal/device"
	"adit/internal/device/gpu"
	"adit/internal/report"
	"adit/internal/rig"
)

// intensityCount is the nonces in a range, as ccminer computes it, or 0 for automatic.
func intensityCount(intensity float64) uint32 {
	if intensity < 8 {
		return 0
	}
	power, fraction := math.Modf(intensity)
	return 1<<int(power) + 256*uint32(math.Ldexp(fraction, int(power)-8))
}

// cpuID names the CPU in a list of devices.
var cpuID = device.Info{Kind: device.CPU}.ID()

// assignDevices returns the devices that the options choose for some algorithms, with their settings.
func (a *app) assignDevices(o config.Devices, algorithms []*algo.Algorithm, log report.Log) ([]rig.Device, error) {
	inv := a.newInventory()
	listed, err := inv.choose(o, algorithms, log)
	if err != nil {
		return nil, err
	}
	return inv.configure(usable(listed, o, log), listed, o, hasGPU(listed), log)
}

func hasGPU(ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return id != cpuID })
}

// usable leaves out of the listed devices those that come twice, and the GPUs that -t does.
func usable(listed []string, o config.Devices, log report.Log) (ids []string) {
	gpus := 0
	for position, id := range listed {
		if slices.Contains(listed[:position], id) {
			log.Warnf("-d names %s twice; one worker keeps it busy", label(id))
			continue
		}
		if id != cpuID {
			gpus++
			if o.GPULimit > 0 && gpus > o.GPULimit {
				continue
			}
		}
		ids = append(ids, id)
	}
	if o.GPULimit > 0 && gpus == 0 {
		log.Warnf("-t counts GPUs; the CPU's threads are set with --cpu-threads")
	}
	return ids
}

func label(id string) string {
	index, err := strconv.Atoi(id)
	if err != nil {
		return device.Info{Kind: device.CPU}.Label()
	}
	return device.Info{Kind: device.GPU, Index: index}.Label()
}

// configure gives each device the settings at its position among the listed ones. One that is not there gets none.
func (inv *inventory) configure(ids, listed []string, o config.Devices, anyGPU bool, log report.Log) (devices []rig.Device, err error) {
	for _, id := range ids {
		var d device.Device
		if id == cpuID {
			d = inv.processor(o, anyGPU)
		} else if d, err = inv.findGPU(id); err != nil {
			return nil, err
		}
		settings, position := o, slices.Index(listed, id)
		if position < 0 {
			settings, position = config.Devices{SharedBytes: o.SharedBytes}, 0
		}
		devices = append(devices, configure(d, settings, position, log))
	}
	return devices, nil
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
		if o.SharedBytes < card.Target.SharedBytes { // a card that already mines is not written to
			card.Target.SharedBytes = o.SharedBytes
		}
		log.Infof("%s: using at most %d KiB of shared memory", info.Label(), card.Target.SharedBytes>>10)
	}
	return assigned
}
