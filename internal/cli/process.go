package cli

import (
	"fmt"
	"io"
	"math/bits"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"adit/internal/cli/config"
	"adit/internal/cli/process"
	"adit/internal/device"
	"adit/internal/device/gpu"
	"adit/internal/device/nvidia/cuda/host"
	"adit/internal/diskcache"
	"adit/internal/report"
	"adit/internal/rig/hardware"
)

// backgroundMark is in the environment of the copy that -B starts, which reads the same options.
const backgroundMark = "ADIT_IN_BACKGROUND"

func inBackground() bool { return os.Getenv(backgroundMark) != "" }

func goToBackground(args []string) error {
	cmd, err := process.Detached(args...)
	if err == nil {
		cmd.Env = append(os.Environ(), backgroundMark+"=1")
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("%w in the background: %w", errNoStart, err)
	}
	return cmd.Process.Release()
}

// schedule only warns if the system refuses, since a raised priority needs privileges that mining does not.
func schedule(p config.Process, log report.Log) {
	if p.Priority != 0 {
		if err := process.SetPriority(p.Priority); err != nil {
			log.Warnf("--cpu-priority is not set: %v", err)
		}
	}
	if p.Affinity != 0 {
		if err := process.SetAffinity(p.Affinity); err != nil {
			log.Warnf("--cpu-affinity is not set: %v", err)
		} else {
			processors = min(processors, bits.OnesCount64(p.Affinity))
		}
	}
}

// ignoreSignals is for a child that ends when the miner does. It must survive a signal sent to both, and a write to
// the miner's closed standard error.
func ignoreSignals() { signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE) }

const driverName = "run-driver"

func (a *app) driverCommand() *cobra.Command {
	return &cobra.Command{
		Use:    driverName,
		Short:  "Run the NVIDIA driver for one card of the miner that started this",
		Hidden: true,
		Args:   cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			ignoreSignals()
			process.Rename("adit-driver")
			host.Serve(a.driver)
		},
	}
}

// hostedGPUs lists the machine's cards, in CUDA's order.
func hostedGPUs(disk diskcache.Dir) ([]device.Device, error) {
	cards, err := host.Cards(func() (*exec.Cmd, error) { return process.SameBinary(driverName) })
	return gpu.Rig(cards, disk), err
}

const guardName = "guard-cards"

func (a *app) guardCommand() *cobra.Command {
	return &cobra.Command{
		Use:    guardName,
		Short:  "Put clocks and power limits back if the miner that started this is killed",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			ignoreSignals()
			return hardware.Guard(os.Stdin, a.nvml, a.sideLog())
		},
	}
}

func startGuard() (io.WriteCloser, error) {
	cmd, err := process.Detached(guardName)
	if err != nil {
		return nil, err
	}
	cmd.Stderr = os.Stderr
	journal, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() { _ = cmd.Wait() }() // a reload may start another
	return journal, nil
}
