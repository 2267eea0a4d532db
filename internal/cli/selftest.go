package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"adit/internal/algo"
	"adit/internal/algo/family"
	"adit/internal/cli/config"
	"adit/internal/device"
	"adit/internal/rig"
)

func (a *app) selfTestCommand() *cobra.Command {
	s := config.Default(nameChecks)
	s.Algorithm = "all"
	cmd := &cobra.Command{
		Use:   "selftest",
		Short: "Check that each device finds exactly the known nonces",
		Args:  onlyOptions,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.selfTest(cmd.Context(), s) },
	}
	addAlgorithmList(cmd.Flags(), &s.Algorithm)
	s.AddFlags(cmd.Flags(), deviceFlags...)
	return cmd
}

func (a *app) selfTest(ctx context.Context, s *config.Settings) error {
	t, err := a.newTrials(s, asInMining)
	if err != nil {
		return err
	}
	for _, algorithm := range t.algorithms {
		passed := try(ctx, t, algorithm, func(on rig.Device) (string, error) {
			if algorithm.IsGenerated() {
				return testGenerated(ctx, on.Device, algorithm)
			}
			return "", testKnownPrograms(ctx, on.Device, algorithm)
		})
		if ctx.Err() != nil {
			return ctx.Err()
		}
		for i, remark := range passed {
			if remark != nil {
				fmt.Fprintf(a.stdout, "%-12s ok  %s%s\n", algorithm.Name, t.devices[i].Device.Info(), *remark)
			}
		}
	}
	return t.verdict()
}

func testKnownPrograms(ctx context.Context, d device.Device, a *algo.Algorithm) error {
	// Long enough for the whole of every known scan on the slowest interpreter.
	const timeout = 10 * time.Minute

	for _, program := range a.KnownPrograms() {
		if err := withSearcher(d, program, func(s device.Searcher) error { return device.SelfTest(ctx, s, program, timeout) }); err != nil {
			return err
		}
	}
	return nil
}

// testGenerated takes a real dataset where it can, and else remarks that it has not.
func testGenerated(ctx context.Context, d device.Device, a *algo.Algorithm) (remark string, err error) {
	remark = ", on " + smallDataset
	if d.Info().Kind == device.GPU {
		err := testLowestHashes(ctx, d, a)
		if !errors.Is(err, device.ErrTooSmall) {
			return "", err
		}
		remark += fmt.Sprintf(" (%v)", err)
	}
	small := a.Shrunk(smallDatasetBytes)
	searcher, _, err := device.NewSetup(small.Usual(), small.Sample()).Open(ctx, d)
	if err != nil {
		return "", err
	}
	return remark, searcher.Close()
}

func testLowestHashes(ctx context.Context, d device.Device, a *algo.Algorithm) error {
	for _, row := range a.LowestHashes() {
		program, err := a.Program(row.Header)
		if err == nil {
			err = withSearcher(d, program, func(s device.Searcher) error { return device.ExpectHashes(ctx, s, program, []algo.KnownHash{row}) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func withSearcher(d device.Device, program family.Program, use func(device.Searcher) error) error {
	searcher, err := d.Load(program)
	if err != nil {
		return err
	}
	defer searcher.Close()
	return use(searcher)
}
