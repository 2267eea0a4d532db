package cli

import (
	"context"
	"fmt"
	"sync"

	"adit/internal/algo"
	"adit/internal/cli/config"
	"adit/internal/device"
	"adit/internal/report"
	"adit/internal/rig"
)

// trials are some algorithms, each to be tried on some devices.
type trials struct {
	algorithms []*algo.Algorithm
	devices    []rig.Device
	log        report.Log
	failures   int
}

// A defaultDevices says which are used without -d.
type defaultDevices int

const (
	asInMining defaultDevices = iota
	cardsFirst                // even for algorithms that prefer the CPU
)

func (a *app) newTrials(s *config.Settings, devices defaultDevices) (t *trials, err error) {
	t = &trials{log: a.sideLog()}
	if t.algorithms, err = lookUpAlgorithms(s.Algorithm); err != nil {
		return nil, err
	}
	choosing := t.algorithms
	if devices == cardsFirst {
		choosing = nil
	}
	t.devices, err = a.assignDevices(s.Devices, choosing, t.log)
	return t, err
}

// try runs an algorithm on all devices at once, as in mining. It returns a result for each device, which is nil for one
// that has failed.
func try[T any](ctx context.Context, t *trials, algorithm *algo.Algorithm, run func(rig.Device) (T, error)) []*T {
	results, errs := make([]*T, len(t.devices)), make([]error, len(t.devices))
	var running sync.WaitGroup
	for i, on := range t.devices {
		running.Go(func() {
			var result T
			result, errs[i] = run(on)
			if errs[i] == nil {
				results[i] = &result
			}
			if errs[i] != nil || algorithm.IsGenerated() {
				_ = on.Device.Reset() // so that neither a fault nor a dataset outlasts this algorithm
			}
		})
	}
	running.Wait()
	for i, err := range errs {
		if err != nil && ctx.Err() == nil {
			t.failures++
			t.log.Errorf("%s on %s: %v", algorithm.Name, t.devices[i].Device.Info().Label(), err)
		}
	}
	return results
}

func (t *trials) infos() (infos []device.Info) {
	for _, d := range t.devices {
		infos = append(infos, d.Device.Info())
	}
	return infos
}

func (t *trials) verdict() error {
	if t.failures > 0 {
		return fmt.Errorf("%d of %s failed", t.failures, report.Count(len(t.algorithms)*len(t.devices), "run"))
	}
	return nil
}
