package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"adit/internal/algo"
	"adit/internal/cli/config"
	"adit/internal/device"
	"adit/internal/device/gpu"
	"adit/internal/report"
	"adit/internal/rig"
	"adit/internal/rig/hardware"
	"adit/internal/work"
)

// A goal is what tune aims at.
type goal struct {
	what    string
	ofWatts bool
}

var goals = map[string]goal{
	"speed":      {"hashes a second", false},
	"efficiency": {"hashes a joule", true},
}

type tuneOptions struct {
	goal  goal
	limit time.Duration
	power hardware.Wattmeter
	log   report.Log
}

func (a *app) tuneCommand() *cobra.Command {
	s, name, o := config.Default(nameChecks), "speed", tuneOptions{limit: time.Minute}
	cmd := &cobra.Command{
		Use:   "tune -a ALGO[,ALGO...]|all",
		Short: "Find the best kernels for each kind of card, and remember them",
		Args:  onlyOptions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.goal = goals[name]
			if o.goal == (goal{}) {
				return fmt.Errorf("--goal is speed or efficiency, not %q", name)
			}
			return a.tune(cmd.Context(), s, o)
		},
	}
	flags := cmd.Flags()
	addAlgorithmList(flags, &s.Algorithm)
	s.AddFlags(flags, "devices", "shared-memory")
	flags.StringVar(&name, "goal", name, "`speed` for hashes a second, or efficiency for hashes a joule")
	flags.Var(config.Seconds(&o.limit, 1, config.MaxSeconds), "time-limit", "when to try no more variants of an algorithm")
	return cmd
}

func (a *app) tune(ctx context.Context, s *config.Settings, o tuneOptions) error {
	t, err := a.newTrials(s, cardsFirst)
	if err != nil {
		return err
	}
	if t.devices = oneOfEachModel(t.devices, t.log); len(t.devices) == 0 {
		return fmt.Errorf("%w: only NVIDIA cards are tuned", errNoSuchDevice)
	}
	if err := a.disk.CheckWritable(); err != nil {
		return fmt.Errorf("the results could not be kept: %w", err)
	}
	o.power, o.log = hardware.NewWattmeter(a.nvml), t.log
	for _, algorithm := range t.algorithms {
		header, err := sampleHeader(ctx, algorithm, s, benchEntries, t.log)
		if err != nil {
			return err
		}
		for _, line := range try(ctx, t, algorithm, func(on rig.Device) (string, error) { return o.tune(ctx, algorithm, header, on) }) {
			if line != nil {
				fmt.Fprintln(a.stdout, *line)
			}
		}
		if ctx.Err() != nil {
			break
		}
	}
	return t.verdict()
}

// oneOfEachModel leaves out the CPU, and the cards that will use another's results.
func oneOfEachModel(all []rig.Device, log report.Log) (chosen []rig.Device) {
	for _, on := range all {
		card, isCard := on.Device.(*gpu.Device)
		if !isCard {
			continue
		}
		if i := slices.IndexFunc(chosen, func(c rig.Device) bool { return c.Device.(*gpu.Device).Model() == card.Model() }); i >= 0 {
			log.Infof("%s shares the results of %s", card.Info().Label(), chosen[i].Device.Info().Label())
		} else {
			chosen = append(chosen, on)
		}
	}
	return chosen
}

// tune returns a line about the result.
func (o tuneOptions) tune(ctx context.Context, algorithm *algo.Algorithm, header work.Header, on rig.Device) (string, error) {
	info := on.Device.Info()
	subject := algorithm.Name + " on " + info.Label()
	program, err := algorithm.Program(header)
	if err != nil {
		return "", err
	}
	metered := o.power.ShortestLoad(info) - device.WarmUp
	window := 400 * time.Millisecond
	if o.goal.ofWatts {
		window = metered
	}
	gain, err := on.Device.(*gpu.Device).Tune(ctx, gpu.Search{
		Setup: device.NewSetup(program, header), Header: header, Limit: o.limit,
		Score: func(ctx context.Context, s device.Searcher) (score float64, err error) {
			bench := func() { score, err = device.Bench(ctx, s, program, header, window, 0) }
			if !o.goal.ofWatts {
				bench()
			} else if watts := o.power.During(info, bench); watts > 0 {
				score /= watts
			} else if err == nil {
				err = errors.New("the card does not tell its power, which --goal efficiency needs")
			}
			return score, err
		},
		Progress: func(choice string, done, all int, gain float64) {
			o.log.Infof("%s: [%d/%d] %s, %+.1f%% so far", subject, done, all, choice, 100*(gain-1))
		},
		Refused: func(err error) { o.log.Warnf("%s: a variant is passed over: %v", subject, err) },
	})
	if errors.Is(err, gpu.ErrNoChoices) || errors.Is(err, device.ErrTooSmall) {
		return fmt.Sprintf("%s: not tuned: %v", subject, err), nil
	} else if err != nil {
		return "", err
	}
	m, err := benchOptions{duration: 2 * metered, power: o.power}.measure(ctx, algorithm, header, on)
	line := fmt.Sprintf("%s: %s", subject, report.Rate(m.HashesPerSecond, algorithm.Unit()))
	if m.Watts > 0 {
		line += fmt.Sprintf(", %.0f W, %s", m.Watts, report.Efficiency(m.HashesPerJoule, algorithm.Unit()))
	}
	if gain == 1 {
		return line + "; no variant gave more " + o.goal.what, err
	}
	return fmt.Sprintf("%s; %.1f%% more %s than untuned", line, 100*(gain-1), o.goal.what), err
}
