package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"adit/internal/algo"
	"adit/internal/cli/config"
	"adit/internal/device"
	"adit/internal/diskcache"
	"adit/internal/profit"
	"adit/internal/report"
	"adit/internal/rig"
	"adit/internal/rig/hardware"
)

const (
	// trialTime is long enough for a card's reading of its power to settle.
	trialTime = 2 * time.Second
	// trialTimeout ends the measuring of a device that hangs.
	trialTimeout = 3 * time.Minute
)

// A rateBook has the devices' rates, each measured once and then kept on disk. It is not safe for concurrent use.
type rateBook struct {
	app   *app
	log   report.Log
	fresh bool                              // what earlier runs have measured is ignored
	known map[string]map[string]profit.Rate // by rateKey, then by algorithm; one that has failed is zero
}

func (a *app) newRateBook(log report.Log) *rateBook {
	return &rateBook{app: a, log: log, known: map[string]map[string]profit.Rate{}}
}

// rateKey is all that a device's rates depend on. Its number may change from one start to the next.
func rateKey(s *config.Settings, d rig.Device) string {
	i := d.Device.Info()
	return fmt.Sprintf("%s (%s) at %s, driver %d; %d %d %v", i.Name, i.Detail, i.PCIAddress, i.Driver, s.Devices.SharedBytes, d.FixedCount, d.Changes)
}

func (b *rateBook) entry(key string) diskcache.Entry[map[string]profit.Rate] {
	return diskcache.Entry[map[string]profit.Rate]{Dir: b.app.disk, Kind: "rates", Key: key}
}

func (b *rateBook) of(key string) map[string]profit.Rate {
	if b.known[key] == nil {
		b.known[key] = map[string]profit.Rate{}
		if stored, found := b.entry(key).Load(); found && !b.fresh {
			maps.Copy(b.known[key], stored)
		}
	}
	return b.known[key]
}

// record keeps a failure off the disk, since it may pass.
func (b *rateBook) record(key, algorithm string, rate profit.Rate) {
	b.of(key)[algorithm] = rate
	if rate.HashesPerSecond == 0 {
		return
	}
	all := map[string]profit.Rate{}
	stored, _ := b.entry(key).Load() // another process may have added to it
	maps.Copy(all, stored)
	all[algorithm] = rate
	if err := b.entry(key).Store(all); err != nil {
		b.log.Debugf("The rate is not remembered: %v", err)
	}
}

// together is what the devices make of each algorithm. One that a device cannot mine is left out if that ends the run.
func (b *rateBook) together(s *config.Settings, devices []rig.Device) map[string]profit.Rate {
	sums, able := map[string]profit.Rate{}, map[string]int{}
	for _, d := range devices {
		for name, rate := range b.of(rateKey(s, d)) {
			if rate.HashesPerSecond > 0 {
				sums[name], able[name] = sums[name].Plus(rate), able[name]+1
			}
		}
	}
	maps.DeleteFunc(sums, func(name string, _ profit.Rate) bool { return s.StopOnLoss && able[name] < len(devices) })
	return sums
}

// lacking lists the devices that are yet to be measured. A CPU would take many minutes to build a real dataset, and a
// small one would flatter it.
func (b *rateBook) lacking(s *config.Settings, devices []rig.Device, a *algo.Algorithm) []rig.Device {
	return slices.DeleteFunc(slices.Clone(devices), func(d rig.Device) bool {
		_, known := b.of(rateKey(s, d))[a.Name]
		return known || a.IsGenerated() && d.Device.Info().Kind == device.CPU
	})
}

// missing lists the algorithms with a price that a device is yet to be measured on.
func (b *rateBook) missing(s *config.Settings, devices []rig.Device, quotes []profit.Quote) (algorithms []*algo.Algorithm) {
	for _, q := range quotes {
		if q.Estimate > 0 && !slices.Contains(algorithms, q.Algorithm) && len(b.lacking(s, devices, q.Algorithm)) > 0 {
			algorithms = append(algorithms, q.Algorithm)
		}
	}
	return algorithms
}

// measure runs the algorithms on idle devices, at the clocks and within the temperature that they would mine at.
func (b *rateBook) measure(ctx context.Context, s *config.Settings, devices []rig.Device, algorithms []*algo.Algorithm) error {
	if len(algorithms) == 0 {
		return nil
	}
	b.log.Infof("Measuring %s, to see which pays most", report.Count(len(algorithms), "algorithm"))
	awaitCool, stop := b.manageCards(ctx, s, devices)
	defer stop()
	o := benchOptions{duration: b.app.hastened(trialTime), power: hardware.NewWattmeter(b.app.nvml)}
	for n, a := range algorithms {
		awaitCool()
		t := &trials{devices: b.lacking(s, devices, a), log: b.log}
		rates := try(ctx, t, a, func(on rig.Device) (profit.Rate, error) { return b.measureOne(ctx, o, a, on) })
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		for i, d := range t.devices {
			var rate profit.Rate
			if rates[i] != nil {
				rate = *rates[i]
			}
			b.record(rateKey(s, d), a.Name, rate)
		}
		b.log.Infof("[%d/%d] %s: %s", n+1, len(algorithms), a.Name, report.Rate(b.together(s, devices)[a.Name].HashesPerSecond, a.Unit()))
	}
	return nil
}

func (b *rateBook) measureOne(ctx context.Context, o benchOptions, a *algo.Algorithm, on rig.Device) (profit.Rate, error) {
	ctx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	if isolated, ok := on.Device.(device.Isolated); ok {
		defer time.AfterFunc(trialTimeout, isolated.Interrupt).Stop()
	}
	began := time.Now()
	m, err := o.measure(ctx, a, a.Sample(), on)
	if errors.Is(err, device.ErrTooSmall) {
		b.log.Infof("%s is left out on %s: %v", a.Name, on.Device.Info().Label(), err)
		return profit.Rate{}, nil
	}
	return profit.Rate{HashesPerSecond: m.HashesPerSecond, Watts: m.Watts, LoadSeconds: (time.Since(began) - o.duration).Seconds()}, err
}

// manageCards sets the cards' clocks and power limits until stop puts them back.
func (b *rateBook) manageCards(ctx context.Context, s *config.Settings, devices []rig.Device) (awaitCool, stop func()) {
	var mu sync.Mutex
	hot := map[string]bool{}
	var gpus []hardware.GPU
	for _, d := range devices {
		if info := d.Device.Info(); info.Kind == device.GPU {
			gpus = append(gpus, hardware.GPU{Info: info, Changes: d.Changes, SetPaused: func(reason string) {
				mu.Lock()
				defer mu.Unlock()
				hot[info.ID()] = reason != ""
			}})
		}
	}
	anyHot := func() bool {
		mu.Lock()
		defer mu.Unlock()
		return slices.Contains(slices.Collect(maps.Values(hot)), true)
	}
	monitor := hardware.NewMonitor(hardware.Config{Limits: hardware.Limits(s.Cards), Open: b.app.nvml, StartGuard: startGuard, Log: b.log}, gpus)
	managing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	idle := make(chan struct{})
	close(idle)
	running.Go(func() { monitor.Run(managing, idle) })
	awaitCool = func() {
		for anyHot() && ctx.Err() == nil {
			b.app.sleep(ctx, time.Second)
		}
	}
	return awaitCool, func() {
		cancel()
		running.Wait()
	}
}
