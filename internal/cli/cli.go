// Package cli is adit's command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"adit/internal/cli/config"
	"adit/internal/device"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/device/nvidia/nvml"
	"adit/internal/diskcache"
	"adit/internal/pool"
	"adit/internal/report"
	"adit/internal/ui/dashboard"
)

// The exit codes are ccminer's.
const (
	exitOK       = 0
	exitFailure  = 1
	exitGaveUp   = 2
	exitNoStart  = 3
	exitNoDevice = 4
	exitSignal   = 7
)

// errNoStart marks what the system refuses before mining starts.
var errNoStart = errors.New("cannot start")

// app is what the commands take from the process, so that tests can supply their own.
type app struct {
	stdout, stderr io.Writer
	gpus           func() ([]device.Device, error)
	driver         func() ([]cuda.Card, error) // in a card's own process
	nvml           func() (nvml.Library, error)
	disk           diskcache.Dir
	defaultConfig  string
	launched       time.Time
	haste          time.Duration // how many times faster the clock of profit switching runs; 0 is 1
}

// Main runs the command that os.Args names, and returns the exit code.
func Main() int {
	a := &app{
		stdout: os.Stdout, stderr: os.Stderr, driver: cuda.Cards, nvml: nvml.Open,
		disk: diskcache.ForUser(version), defaultConfig: config.DefaultFile(), launched: time.Now(),
	}
	a.gpus = func() ([]device.Device, error) { return hostedGPUs(a.disk) }
	return a.main()
}

func (a *app) main() int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // listening for it would undo nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	// The first signal ends the run in good order, and a later one kills it. A closed window sends two at once, one from
	// the kernel and one from the shell, and so does timeout(1).
	const echoes = time.Second
	context.AfterFunc(ctx, func() { time.AfterFunc(echoes, stop) })
	return a.run(ctx, os.Args[1:])
}

func (a *app) run(ctx context.Context, args []string) int {
	err := a.dispatch(ctx, args)
	switch {
	case ctx.Err() != nil || errors.Is(err, dashboard.ErrLeft):
		return exitSignal
	case err == nil:
		return exitOK
	}
	fmt.Fprintln(a.stderr, "adit:", report.Printable(err.Error()))
	switch {
	case errors.Is(err, pool.ErrGaveUp):
		return exitGaveUp
	case errors.Is(err, errNoStart):
		return exitNoStart
	case errors.Is(err, errNoSuchDevice):
		return exitNoDevice
	}
	return exitFailure
}

// dispatch takes only the first word for a command, since in ccminer's command line any other may be a value.
func (a *app) dispatch(ctx context.Context, args []string) error {
	root := &cobra.Command{
		Use: "adit", SuggestionsMinimumDistance: 2, SilenceErrors: true, SilenceUsage: true,
		Run: func(*cobra.Command, []string) {}, // mining does not go through cobra
	}
	root.AddCommand(
		a.demoCommand(), a.benchCommand(), a.profitCommand(), a.tuneCommand(), a.hashCommand(), a.scanCommand(),
		a.selfTestCommand(), a.algosCommand(), a.devicesCommand(), a.versionCommand(),
		a.guardCommand(), a.driverCommand(),
	)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	switch {
	case slices.Equal(args, []string{"help"}):
		return a.showHelp(root)
	case len(args) == 0 || !isCommand(root, args[0]):
		return a.ccminer(ctx, root, args)
	}
	if isCompletionRequest(args[0]) {
		registerCompletion(root)
	}
	root.SetArgs(args)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(explainFlagError)
	return root.ExecuteContext(ctx)
}

func isCommand(root *cobra.Command, word string) bool {
	return isCompletionRequest(word) || slices.ContainsFunc(root.Commands(), func(c *cobra.Command) bool { return c.Name() == word })
}

func isCompletionRequest(word string) bool { return strings.HasPrefix(word, cobra.ShellCompRequestCmd) }

func explainFlagError(cmd *cobra.Command, err error) error {
	// pflag would quote the whole word, and a mistyped option may have a password attached.
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() != "" {
		err = fmt.Errorf("unknown flag: -%s", unknown.GetSpecifiedName())
	} else if _, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
		err = errors.New("a flag begins with --- or --=")
	}
	return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
}
