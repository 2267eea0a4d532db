package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"adit/internal/algo"
	"adit/internal/config"
	"adit/internal/device/gpu"
)

func (a *app) algosCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "algos",
		Short: "List the algorithms, with their other names",
		Args:  onlyOptions,
		Run: func(*cobra.Command, []string) {
			for _, algorithm := range algo.All() {
				line := algorithm.Name
				if len(algorithm.Aliases) > 0 {
					line = fmt.Sprintf("%-12s (%s)", line, strings.Join(algorithm.Aliases, ", "))
				}
				fmt.Fprintln(a.stdout, line)
			}
		},
	}
}

func (a *app) devicesCommand() *cobra.Command {
	s := config.Default()
	cmd := &cobra.Command{
		Use:   "devices",
		Short: "List the GPUs and the CPU",
		Args:  onlyOptions,
		RunE: func(*cobra.Command, []string) error {
			gpus, err := a.gpus()
			for _, d := range append(gpus, newCPU(s.Devices)) {
				fmt.Fprintln(a.stdout, d.Info())
			}
			if errors.Is(err, gpu.ErrNoDriver) {
				a.sideLog().Infof("No NVIDIA driver is installed, so no GPU can be used")
				return nil
			}
			return err
		},
	}
	s.AddFlags(cmd.Flags(), "cpu-path")
	return cmd
}
