package rig

import (
	"context"
	"errors"
	"time"

	"adit/internal/algo"
	"adit/internal/pool"
	"adit/internal/rig/miner"
	"adit/internal/rig/status"
)

var errOffline = errors.New("a benchmark has no pools")

// Offline is the source of --benchmark: one endless job that no hash can meet.
func Offline(a *algo.Algorithm) Source { return &offline{a, a.BenchHeader(), time.Now()} }

// offline is also its own job.
type offline struct {
	algorithm *algo.Algorithm
	header    []byte
	arrived   time.Time
}

func (o *offline) Run(ctx context.Context, offer func(miner.Job)) error {
	offer(o)
	<-ctx.Done()
	return nil
}

func (o *offline) Status() pool.Status {
	return pool.Status{Algorithm: o.algorithm, Pools: []status.Pool{{Name: "benchmark", Algorithm: o.algorithm.Name, State: status.PoolMining}}}
}

func (o *offline) Finished() <-chan struct{} { return nil }
func (o *offline) Observe(pool.Hashing)      {}
func (o *offline) Switch(int) error          { return errOffline }
func (o *offline) SwitchNext() error         { return errOffline }
func (o *offline) SetURL(string) error       { return errOffline }

func (o *offline) Algorithm() *algo.Algorithm { return o.algorithm }
func (o *offline) Header(uint64) []byte       { return o.header }
func (o *offline) Target() algo.Target        { return algo.Target{} }
func (o *offline) Arrived() time.Time         { return o.arrived }
func (o *offline) Void() bool                 { return false }

func (o *offline) Submit(context.Context, miner.Share) miner.Verdict {
	return miner.Verdict{Outcome: miner.Withheld, Reason: errOffline.Error()}
}
