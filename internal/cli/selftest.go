package cli

import (
	"time"

	"github.com/spf13/cobra"

	"adit/internal/algo"
	"adit/internal/device"
	"adit/internal/miner"
)

func (a *app) selfTestCommand() *cobra.Command {
	// Long enough for the whole of every known scan on the slowest interpreter.
	const patience = 10 * time.Minute

	algorithms := "all"
	var devices deviceOptions
	cmd := &cobra.Command{
		Use:   "selftest",
		Short: "Check that each device finds exactly the known nonces",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.tryEach(cmd.Context(), algorithms, &devices, func(algorithm *algo.Algorithm, on miner.Assignment) (string, error) {
				searcher, err := on.Device.Load(algorithm)
				if err != nil {
					return "", err
				}
				defer searcher.Close()
				return resultLine(algorithm, on.Device.Info(), "ok"), device.SelfTest(cmd.Context(), searcher, algorithm, patience)
			})
		},
	}
	addAlgorithmList(cmd.Flags(), &algorithms)
	devices.addFlags(cmd.Flags())
	return cmd
}
