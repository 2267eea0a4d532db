// Package cli is adit's command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"adit/internal/device"
	"adit/internal/device/gpu"
	"adit/internal/pool"
	"adit/internal/report"
)

const version = "0.1.0"

// The exit codes are ccminer's.
const (
	exitOK       = 0
	exitFailure  = 1
	exitGaveUp   = 2
	exitNoDevice = 4
	exitSignal   = 7
)

// app is what the commands take from the process, so that tests can supply their own.
type app struct {
	stdout, stderr io.Writer
	gpus           func() ([]device.Device, error)
	launched       time.Time
}

// Main runs the command that os.Args names, and returns the exit code.
func Main() int {
	a := &app{stdout: os.Stdout, stderr: os.Stderr, gpus: gpu.Devices, launched: time.Now()}
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // listening for it would undo nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	// The first signal ends the run in good order, and a second one kills it.
	context.AfterFunc(ctx, stop)
	return a.run(ctx, os.Args[1:])
}

func (a *app) run(ctx context.Context, args []string) int {
	root := a.mineCommand()
	root.AddCommand(
		a.demoCommand(), a.benchCommand(), a.hashCommand(), a.scanCommand(),
		a.selfTestCommand(), a.algosCommand(), a.devicesCommand(),
	)
	root.SetArgs(args)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(explainFlagError)
	root.SilenceErrors, root.SilenceUsage = true, true

	err := root.ExecuteContext(ctx)
	switch {
	case ctx.Err() != nil:
		return exitSignal
	case err == nil:
		return exitOK
	}
	fmt.Fprintln(a.stderr, "adit:", report.Printable(err.Error()))
	switch {
	case errors.Is(err, pool.ErrGaveUp):
		return exitGaveUp
	case errors.Is(err, errNoSuchDevice):
		return exitNoDevice
	}
	return exitFailure
}

func explainFlagError(cmd *cobra.Command, err error) error {
	// pflag would quote the whole word, and a mistyped option may have a password attached.
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() != "" {
		err = fmt.Errorf("unknown flag: -%s", unknown.GetSpecifiedName())
	} else if _, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
		err = errors.New("a flag begins with --- or --=")
	}
	return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
}
