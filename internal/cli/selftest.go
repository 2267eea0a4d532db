package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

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
	t, err := a.newTrials(s)
	if err != nil {
		return err
	}
	for _, algorithm := range t.algorithms {
		passed := try(ctx, t, algorithm, func(on rig.Device) (device.Info, error) {
			for _, program := range algorithm.KnownPrograms() {
				if err := testProgram(ctx, on.Device, program); err != nil {
					return device.Info{}, err
				}
			}
			return on.Device.Info(), nil
		})
		if ctx.Err() != nil {
			return ctx.Err()
		}
		for _, info := range passed {
			if info != nil {
				fmt.Fprintf(a.stdout, "%-12s ok  %s\n", algorithm.Name, info)
			}
		}
	}
	return t.verdict()
}

func testProgram(ctx context.Context, d device.Device, program family.Program) error {
	// Long enough for the whole of every known scan on the slowest interpreter.
	const timeout = 10 * time.Minute

	searcher, err := d.Load(program)
	if err != nil {
		return err
	}
	defer searcher.Close()
	return device.SelfTest(ctx, searcher, program, timeout)
}
