package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"adit/internal/algo"
	"adit/internal/algo/chain"
	"adit/internal/cli/config"
	"adit/internal/device"
	"adit/internal/report"
	"adit/internal/rig"
	"adit/internal/rig/hardware"
	"adit/internal/work"
)

type benchOptions struct {
	duration time.Duration
	json     bool
	stages   bool
	height   heightOption
	power    hardware.Wattmeter
}

// A measurement is of one algorithm on one device, and a line of --json.
type measurement struct {
	Algorithm       string        `json:"algo"`
	Device          string        `json:"device"`
	Name            string        `json:"name"`
	Detail          string        `json:"detail"`
	HashesPerSecond float64       `json:"hashes_per_second"`
	Watts           float64       `json:"watts,omitempty"`
	HashesPerJoule  float64       `json:"hashes_per_joule,omitempty"`
	FixedOrder      bool          `json:"fixed_order,omitempty"`
	Parts           []device.Cost `json:"parts,omitempty"`
	Dataset         *builtDataset `json:"dataset,omitempty"`

	tooSmall bool // the device has no room for the dataset, so the rest is unset
}

// A builtDataset is the one that a measurement has read.
type builtDataset struct {
	device.Dataset
	Seconds float64 `json:"build_seconds"`
	MadeUp  bool    `json:"made_up,omitempty"`
}

func (a *app) benchCommand() *cobra.Command {
	s, o := config.Default(nameChecks), benchOptions{duration: 3 * time.Second}
	cmd := &cobra.Command{
		Use:   "bench -a ALGO[,ALGO...]|all",
		Short: "Measure hash rates, offline",
		Args:  onlyOptions,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.bench(cmd.Context(), s, o) },
	}
	flags := cmd.Flags()
	addAlgorithmList(flags, &s.Algorithm)
	s.AddFlags(flags, deviceFlags...)
	s.AddFlags(flags, "threads", "intensity")
	s.AddFlags(flags, scratchpadFlags...)
	flags.Var(config.Seconds(&o.duration, 0.01, config.MaxSeconds), "time-limit", "how long to measure each algorithm, after its warm-up")
	o.height.addTo(flags)
	flags.BoolVar(&o.json, "json", false, "print a JSON object for each algorithm and device")
	flags.BoolVar(&o.stages, "stages", false, "also show where the time of each hash goes")
	return cmd
}

// bench prints what it has measured even if it is interrupted.
func (a *app) bench(ctx context.Context, s *config.Settings, o benchOptions) error {
	t, err := a.newTrials(s, asInMining)
	if err != nil {
		return err
	}
	if err := o.height.check(t.algorithms...); err != nil {
		return err
	}
	o.power = hardware.NewWattmeter(a.nvml)
	table := benchTable{devices: t.infos()}
	for n, algorithm := range t.algorithms {
		var header work.Header
		if header, err = sampleHeader(ctx, algorithm, s, benchEntries, t.log); err != nil {
			break
		}
		row := benchRow{algorithm, try(ctx, t, algorithm, func(on rig.Device) (measurement, error) {
			m, err := o.measure(ctx, algorithm, o.height.apply(algorithm, header), on)
			if errors.Is(err, device.ErrTooSmall) && strings.EqualFold(s.Algorithm, "all") {
				t.log.Warnf("%s is left out on %s: %v", algorithm.Name, on.Device.Info().Label(), err)
				return measurement{tooSmall: true}, nil
			}
			return m, err
		})}
		if ctx.Err() != nil {
			break
		}
		table.rows = append(table.rows, row)
		if len(t.algorithms) > 1 {
			fmt.Fprintf(a.stderr, "[%d/%d] %s: %s\n", n+1, len(t.algorithms), algorithm.Name, strings.Join(row.rates(), ", "))
		}
		for _, m := range row.measurements {
			if o.json && m != nil && !m.tooSmall {
				if err := json.NewEncoder(a.stdout).Encode(m); err != nil {
					return err
				}
			}
		}
	}
	if !o.json && (err == nil || len(table.rows) > 0) {
		_, printErr := fmt.Fprint(a.stdout, table)
		err = errors.Join(err, printErr)
	}
	if o.stages {
		for _, info := range table.unprofiled() {
			t.log.Warnf("%s: %v, so --stages shows nothing for it", info.Label(), device.ErrNoProfile)
		}
	}
	return errors.Join(err, t.verdict())
}

func (o benchOptions) measure(ctx context.Context, algorithm *algo.Algorithm, header work.Header, on rig.Device) (measurement, error) {
	info := on.Device.Info()
	madeUp := info.Kind == device.CPU && (!o.height.given() || !algorithm.UsesHeight())
	if madeUp {
		algorithm = algorithm.Shrunk(smallDatasetBytes)
	}
	program, err := algorithm.Program(header)
	if err != nil {
		return measurement{}, err
	}
	setup := device.NewSetup(program, header)
	searcher, built, err := setup.Open(ctx, on.Device)
	if err != nil {
		return measurement{}, err
	}
	defer searcher.Close()
	var rate float64
	watts := o.power.During(info, func() { rate, err = device.Bench(ctx, searcher, program, header, o.duration, on.FixedCount) })
	m := measurement{
		Algorithm: algorithm.Name, Device: info.ID(), Name: info.Name, Detail: info.Detail,
		HashesPerSecond: math.Round(rate), FixedOrder: orderedByJob(algorithm),
	}
	if watts > 0 {
		m.Watts, m.HashesPerJoule = math.Round(watts*10)/10, rate/watts
	}
	if setup.Builds() {
		m.Dataset = &builtDataset{setup.Dataset, built.Round(time.Millisecond).Seconds(), madeUp}
	}
	if err == nil && o.stages {
		m.Parts, err = device.Profile(searcher, header, rate)
		if errors.Is(err, device.ErrNoProfile) {
			err = nil
		}
	}
	return m, err
}

func orderedByJob(a *algo.Algorithm) bool {
	c, ok := a.Usual().(*chain.Chain)
	return ok && c.Order != nil
}

// A benchRow has a measurement for each device, which is nil for one that failed.
type benchRow struct {
	algorithm    *algo.Algorithm
	measurements []*measurement
}

func (r benchRow) rates() (cells []string) {
	for _, m := range r.measurements {
		switch {
		case m == nil:
			cells = append(cells, "failed")
		case m.tooSmall:
			cells = append(cells, "too small")
		case m.Dataset != nil && m.Dataset.MadeUp:
			cells = append(cells, "~"+report.Rate(m.HashesPerSecond, r.algorithm.Unit()))
		default:
			cells = append(cells, report.Rate(m.HashesPerSecond, r.algorithm.Unit()))
		}
	}
	return cells
}
