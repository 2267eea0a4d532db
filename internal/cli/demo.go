package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"adit/internal/algo"
	"adit/internal/algo/wildkeccak"
	"adit/internal/cli/config"
	"adit/internal/pool"
	"adit/internal/report"
)

type demoOptions struct {
	*config.Settings
	cpuAlgorithm string
	height       heightOption
}

func (a *app) demoCommand() *cobra.Command {
	s := config.Default(nameChecks)
	s.Algorithm, s.TimeLimit, s.API.Address = "gostcoin", 10*time.Second, netip.AddrPort{}
	o := demoOptions{Settings: s}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Mine on a built-in pool on loopback, with nothing to set up",
		Args:  onlyOptions,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.demo(cmd.Context(), o) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	addAlgorithm(flags, &s.Algorithm)
	flags.StringVar(&o.cpuAlgorithm, "cpu-algo", "", "have the CPU mine the algorithm of this `NAME` on a second pool, beside the GPUs")
	flags.Var(config.Seconds(&s.TimeLimit, 0, config.MaxSeconds), "time-limit", "stop this long after hashing starts; 0 is never")
	o.height.addTo(flags)
	s.AddFlags(flags, config.Listed("Devices", "Output", "Monitoring")...)
	s.AddFlags(flags, "max-temp", "resume-temp")
	s.AddFlags(flags, scratchpadFlags...)
	return cmd
}

// algorithms are that of -a, and then any of --cpu-algo.
func (o demoOptions) algorithms() (all []*algo.Algorithm, _ error) {
	names := []string{o.Algorithm}
	if o.cpuAlgorithm != "" {
		names = append(names, o.cpuAlgorithm)
	}
	for _, name := range names {
		a, err := lookUpAlgorithm(name)
		if err != nil {
			return nil, err
		}
		// By today's date a schedule would make each share take seconds to check, so its first program stands in.
		if first, err := algo.Lookup(a.Usual().Info().Name); err == nil && first.Family != a.Family {
			a = first
		}
		all = append(all, a)
	}
	return all, o.height.check(all...)
}

func (a *app) demo(ctx context.Context, o demoOptions) error {
	s := o.Settings
	algorithms, err := o.algorithms()
	if err := cmp.Or(err, s.Settle(), checkAccess(s)); err != nil {
		return err
	}
	out, err := a.openOutput(s)
	if err != nil {
		return err
	}
	defer out.close()
	devices := a.newInventory()
	onCPU, err := o.firstIsOnCPU(devices, algorithms[0])
	if err != nil {
		return out.record(err)
	}

	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	var pad *wildkeccak.Pad
	var pools []*demoPool
	for n, algorithm := range algorithms {
		p, err := o.openPool(ctx, algorithm, onCPU || n > 0, out.log)
		if err != nil {
			return out.record(err)
		}
		running.Go(func() { p.Serve(serving) })
		pools, pad = append(pools, p), cmp.Or(pad, demoScratchpad(p.sample))
		s.Pools = append(s.Pools, config.Pool{Config: pool.Config{
			URL: "stratum+tcp://" + p.Address(), User: "demo", Name: "built-in demo pool", Algorithm: p.algorithm,
		}})
		if n > 0 {
			s.Pools[n].Devices = []string{cpuID}
		}
	}
	out.log.Infof("This is a demo: the pool runs inside adit, its blocks are made up, and nothing is earned")
	s.Connection.Proxy = "" // it was for the scratchpad, and cannot reach this loopback

	r, err := a.newSession(ctx, s, pad, devices, out.log)
	if err != nil {
		return err
	}
	var tasks []func(context.Context)
	for n, p := range pools {
		tasks = append(tasks, func(ctx context.Context) { p.makeBlocks(ctx, r, n) }, func(ctx context.Context) { p.followRate(ctx, r, n) })
	}
	return r.run(ctx, out, tasks...)
}

// firstIsOnCPU reports whether the CPU is to mine the first pool, where that matters before the pool opens.
func (o demoOptions) firstIsOnCPU(devices *inventory, a *algo.Algorithm) (bool, error) {
	if !a.IsGenerated() && o.cpuAlgorithm == "" {
		return false, nil
	}
	ids, err := devices.choose(o.Devices, nil, report.Log{})
	switch {
	case err != nil:
		return false, err
	case o.cpuAlgorithm == "":
		return slices.Contains(ids, cpuID), nil
	case !hasGPU(ids):
		return false, errors.New("--cpu-algo is for the CPU beside a GPU, and there is none; name the CPU's algorithm with -a")
	}
	return false, nil
}

func (o demoOptions) openPool(ctx context.Context, a *algo.Algorithm, onCPU bool, log report.Log) (*demoPool, error) {
	small := onCPU && a.IsGenerated()
	if small {
		log.Infof("On the CPU, this demo mines %s on %s, so its rate is above that of real mining", a.Name, smallDataset)
		a = a.Shrunk(smallDatasetBytes)
	}
	sample, err := sampleHeader(ctx, a, o.Settings, demoEntries, log)
	if err != nil {
		return nil, err
	}
	p, err := listenForDemo(a, o.height.apply(a, sample), small)
	if err != nil {
		return nil, fmt.Errorf("cannot open the demo's pool: %w", err)
	}
	return p, nil
}
