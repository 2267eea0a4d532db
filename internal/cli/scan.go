package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"adit/internal/algo"
	"adit/internal/cli/config"
	"adit/internal/device"
	"adit/internal/work"
)

type scanOptions struct {
	*config.Settings
	header, target string
	height         heightOption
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
	o.height.addTo(flags)
	flags.StringVar(&o.target, "target", "", "the target, 64 `HEX` digits, big-endian")
	flags.Var(config.Whole(&o.span.First, device.NonceSpace-1), "first", "the first nonce; of a longer one, its low 32 bits")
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
	if o.span.Header.Bytes, err = decodeHex(o.header); err != nil {
		return fmt.Errorf("--header: %w", err)
	}
	if o.span.Target, err = work.ParseTarget(o.target); err != nil {
		return fmt.Errorf("--target: %w", err)
	}
	o.span.Header = o.height.apply(algorithm, o.span.Header)
	program, err := algorithm.Program(o.span.Header)
	if err := cmp.Or(o.span.Check(), o.height.check(algorithm), err); err != nil {
		return err
	}
	if o.span.Header, err = withScratchpad(ctx, algorithm, o.span.Header, o.Settings, a.sideLog()); err != nil {
		return err
	}
	devices, err := a.assignDevices(o.Devices, []*algo.Algorithm{algorithm}, a.sideLog())
	if err != nil {
		return err
	}
	if len(devices) > 1 && len(o.Devices.Names) > 0 {
		return errors.New("scan runs on one device, and -d names several")
	}
	if algorithm.IsGenerated() {
		log, spec := a.sideLog(), program.Info()
		order := map[bool]string{false: "little", true: "big"}[spec.BigEndian]
		o.height.explainDefault(algorithm, log)
		log.Infof("Each number is the low 32 bits of the 64-bit nonce: bytes %d to %d of the header, %s-endian. The high bits are the header's own",
			spec.NonceOffset, spec.NonceOffset+3, order)
		log.Infof("%s is building %s", devices[0].Device.Info().Label(), device.DatasetOf(program, o.span.Header))
	}

	return withSearcher(devices[0].Device, program, func(searcher device.Searcher) error {
		return device.Scan(ctx, searcher, program, o.span, func(c work.Candidate) error {
			_, err := fmt.Fprintln(a.stdout, strings.TrimSpace(fmt.Sprintf("%d %x", c.Nonce, c.Proof)))
			return err
		})
	})
}
