package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/pflag"

	"adit/internal/miner"
	"adit/internal/pool"
	"adit/internal/report"
	"adit/internal/stratum"
)

// miningOptions are those that mining and the demo have in common.
type miningOptions struct {
	algorithm string
	timeLimit time.Duration
	devices   deviceOptions
	logOptions
	client stratum.Client
	policy pool.Policy
}

func defaultMiningOptions() *miningOptions {
	return &miningOptions{
		client: stratum.Client{Agent: "adit/" + version, DifficultyScale: 1, Timeout: 300 * time.Second},
		policy: pool.Policy{Retries: -1, Pause: 30 * time.Second},
	}
}

func (o *miningOptions) addFlags(flags *pflag.FlagSet) {
	addAlgorithm(flags, &o.algorithm)
	o.devices.addFlags(flags)
	o.devices.addTuningFlags(flags)
	flags.Var(seconds(&o.timeLimit, 0, maxTimeLimit), "time-limit", "stop this long after hashing starts; 0 is never")
	o.logOptions.addFlags(flags)
	flags.BoolVarP(&o.client.Dump, "protocol-dump", "P", false, "log every line to and from the pool")
}

func (a *app) newMiner(o *miningOptions) (*miner.Miner, error) {
	config := miner.Config{TimeLimit: o.timeLimit, Log: o.log(a.stdout)}
	var err error
	if config.Algorithm, err = lookUpAlgorithm(o.algorithm); err != nil {
		return nil, err
	}
	if config.Devices, err = o.devices.assign(a.gpus, config.Log); err != nil {
		return nil, err
	}
	return miner.New(config), nil
}

// mine runs the miner on the pool that o.client names, and logs the summary.
func (a *app) mine(ctx context.Context, o *miningOptions, m *miner.Miner) error {
	o.client.Algorithm, o.client.Log, o.policy.Log = m.Algorithm, m.Log, m.Log

	// The connection outlives the miner, whose last shares need it.
	connected, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	ctx, stopMining := context.WithCancel(ctx)
	poolErr := make(chan error)
	go func() {
		err := o.policy.Run(connected, &o.client, m.Offer)
		stopMining()
		poolErr <- err
	}()
	err := m.Run(ctx)
	disconnect()
	err = errors.Join(err, <-poolErr)
	a.summarize(m.Log, m.Stats())
	return err
}

func (a *app) summarize(log report.Log, s miner.Stats) {
	if s.Began.IsZero() {
		return
	}
	log.Infof("Mean rate: %s (%.0f H/s) over %.2f s", report.Rate(s.MeanRate()), s.MeanRate(), s.Hashing.Seconds())
	log.Infof("Shares: %d accepted, %d rejected, %d invalid, %d stale, %d unanswered",
		s.Shares[miner.Accepted], s.Shares[miner.Rejected], s.Invalid, s.Shares.Stale(), s.Shares[miner.Unanswered])
	if s.Takeovers > 0 {
		log.Infof("Clean job takeover: longest %.1f ms, mean %.1f ms, %s",
			1000*s.TakeoverLongest.Seconds(), 1000*s.TakeoverTotal.Seconds()/float64(s.Takeovers), report.Count(s.Takeovers, "time"))
	}
	log.Infof("Hashing began %.2f s after launch", s.Began.Sub(a.launched).Seconds())
}
