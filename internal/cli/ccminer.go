package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"adit/internal/algo"
	"adit/internal/cli/config"
	"adit/internal/compiler/scalar"
	"adit/internal/work"
)

// ccminer runs a command line that names no command.
func (a *app) ccminer(ctx context.Context, root *cobra.Command, args []string) error {
	s, stray, err := a.loadSettings(ctx, args)
	if err != nil {
		return err
	}
	switch s.Action {
	case config.ShowHelp:
		return a.showHelp(root)
	case config.ShowVersion:
		return a.showVersion()
	case config.ListGPUs:
		return a.listGPUs()
	case config.HashZeros:
		return a.hashZeros()
	}

	switch {
	case s.CheckOnly && (s.Benchmark || len(s.Pools) > 0):
		return a.checkConfig(ctx, s)
	case s.Benchmark && (strings.EqualFold(s.Algorithm, "all") || strings.EqualFold(s.Algorithm, "auto")):
		s.Algorithm = "all"
		return a.bench(ctx, s, benchOptions{duration: max(s.TimeLimit, time.Second)})
	case !s.Benchmark && len(s.Pools) == 0:
		return explainNoPool(root, args, stray)
	}
	return a.mine(ctx, s, args)
}

// explainNoPool shows a stray word only if it is near a command's name: it may be a password that has lost its option.
func explainNoPool(root *cobra.Command, args, stray []string) error {
	if len(stray) > 0 && regexp.MustCompile(`^[\w-]+$`).MatchString(stray[0]) {
		if isCommand(root, stray[0]) {
			return fmt.Errorf("the command comes first, as in 'adit %s --help'", stray[0])
		}
		if similar := root.SuggestionsFor(stray[0]); len(similar) > 0 && stray[0] != "mine" { // which is no slip for "tune"
			return fmt.Errorf("unknown command %q; did you mean %q?", stray[0], similar[0])
		}
		if stray[0] == args[0] {
			return errors.New("unknown command; 'adit --help' lists the commands and options")
		}
	}
	return errors.New("name a pool with -o, or try 'adit demo', which needs none; 'adit --help' lists the commands and options")
}

func (a *app) showHelp(root *cobra.Command) error {
	var help strings.Builder
	help.WriteString(`A proof-of-work miner for NVIDIA GPUs and CPUs. It takes ccminer's options.

Usage:
  adit -a ALGO -o URL -u USER -p PASS [OPTION...]
  adit -c FILE [OPTION...]
  adit COMMAND [--help]

Commands:
`)
	for _, c := range root.Commands() {
		if c.IsAvailableCommand() {
			fmt.Fprintf(&help, "  %-12s%s\n", c.Name(), c.Short)
		}
	}
	_, err := fmt.Fprint(a.stdout, help.String(), config.Help())
	return err
}

// listGPUs writes to standard error, where scripts look for it.
func (a *app) listGPUs() error {
	gpus, err := a.gpus()
	for _, d := range gpus {
		i := d.Info()
		fmt.Fprintf(a.stderr, "%s: SM %d.%d %s @ %d MHz (MEM %d), PCI %s\n", i.Label(), i.SM/10, i.SM%10, i.Name, i.ClockMHz, i.MemoryClockMHz, i.PCIAddress)
	}
	return err
}

// hashZeros leaves out the algorithms that need more than a header, and the slow ones, which together would take
// longer than all the others.
func (a *app) hashZeros() error {
	for _, algorithm := range algo.All() {
		if algorithm.Usual().Info().Slow || algorithm.Sample().Dataset != nil {
			continue
		}
		hash, err := algorithm.Shrunk(smallDatasetBytes).Hash(scalar.Native, work.Header{Bytes: make([]byte, len(algorithm.Sample().Bytes))})
		if err != nil {
			return err
		}
		remark := ""
		if algorithm.IsGenerated() {
			remark = " on " + smallDataset
		}
		fmt.Fprintf(a.stdout, "%-12s %x%s\n", algorithm.Name, hash, remark)
	}
	return nil
}
