package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"adit/internal/algo"
	"adit/internal/algo/equihash"
	"adit/internal/cli/config"
	"adit/internal/device"
)

type scanOptions struct {
	*config.Settings
	header, target string
	span           device.Span
}

func (a *app) scanCommand() *cobra.Command {
	o := scanOptions{Settings: config.Default(nameChecks)}
	cmd := &cobra.Command{
		Use:   "scan -a ALGO --header HEX --target HEX --first N --count N",
		Short: "Print every nonce of a range whose hash meets a target",
		Args:  onlyOptions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("count") {
				o.span.Count = device.NonceSpace - uint64(o.span.First)
			}
			return a.scan(cmd.Context(), &o)
		},
	}
	flags := cmd.Flags()
	addAlgorithm(flags, &o.Algorithm)
	o.AddFlags(flags, deviceFlags...)
	o.AddFlags(flags, scratchpadFlags...)
	flags.Lookup("devices").Usage = "one device: a GPU's number, a part of its name, or 'cpu' (default the first GPU, or with no NVIDIA driver the CPU)"
	flags.StringVar(&o.header, "header", "", "the header in `HEX`; its own nonce is ignored")
	flags.StringVar(&o.target, "target", "", "the target, 64 `HEX` digits, big-endian")
	flags.Var(config.Whole(&o.span.First, device.NonceSpace-1), "first", "the first nonce")
	flags.Var(config.Whole(&o.span.Count, device.NonceSpace), "count", "how many nonces (default all that follow)")
	return cmd
}

func (a *app) scan(ctx context.Context, o *scanOptions) error {
	algorithm, err := lookUpAlgorithm(o.Algorithm)
	if err != nil {
		return err
	}
	if o.header == "" || o.target == "" {
		return errors.New("scan needs --header and --target")
	}
	if o.span.Header, err = decodeHex(o.header); err != nil {
		return fmt.Errorf("--header: %w", err)
	}
	if o.span.Target, err = algo.ParseTarget(o.target); err != nil {
		return fmt.Errorf("--target: %w", err)
	}
	if algorithm.Solves && len(o.span.Header) == equihash.HeaderSize+equihash.SolutionSize {
		o.span.Header = o.span.Header[:equihash.HeaderSize] // its own solution is ignored, like its own nonce
	}
	if err := o.span.Check(algorithm); err != nil {
		return err
	}
	if algorithm, err = algorithm.For(o.span.Header); err != nil {
		return err
	}
	if algorithm, err = withScratchpad(ctx, algorithm, o.Settings, a.sideLog()); err != nil {
		return err
	}
	devices, err := a.assignDevices(o.Devices, a.sideLog())
	if err != nil {
		return err
	}
	if len(devices) > 1 && len(o.Devices.Names) > 0 {
		return errors.New("scan runs on one device, and -d names several")
	}

	searcher, err := devices[0].Device.Load(algorithm)
	if err != nil {
		return err
	}
	defer searcher.Close()
	return device.Scan(ctx, searcher, algorithm, o.span, func(nonce uint32, solution []byte) error {
		line := fmt.Sprint(nonce)
		if algorithm.Solves {
			line += fmt.Sprintf(" %x", solution)
		}
		_, err := fmt.Fprintln(a.stdout, line)
		return err
	})
}
