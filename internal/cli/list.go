package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"adit/internal/cli/config"
	"adit/internal/device/nvidia/cuda"
)

func (a *app) devicesCommand() *cobra.Command {
	s := config.Default(nameChecks)
	cmd := &cobra.Command{
		Use:   "devices",
		Short: "List the GPUs and the CPU",
		Args:  onlyOptions,
		RunE: func(*cobra.Command, []string) error {
			gpus, err := a.gpus()
			for _, d := range append(gpus, newCPU(s.Devices, false)) {
				fmt.Fprintln(a.stdout, d.Info())
			}
			if errors.Is(err, cuda.ErrNoDriver) {
				a.sideLog().Infof("No NVIDIA driver is installed, so no GPU can be used")
				return nil
			}
			return err
		},
	}
	s.AddFlags(cmd.Flags(), "cpu-path")
	return cmd
}
