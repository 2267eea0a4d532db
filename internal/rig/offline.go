package rig

import (
	"context"
	"errors"
	"time"

	"adit/internal/algo"
	"adit/internal/pool"
	"adit/internal/rig/status"
	"adit/internal/work"
)

var errOffline = errors.New("a benchmark has no pools")

// Offline is the source of --benchmark: one endless job that no hash can meet.
func Offline(a *algo.Algorithm, h work.Header) Source { return &offline{a, h, time.Now()} }

// offline is also its own job.
type offline struct {
	algorithm *algo.Algorithm
	header    work.Header
	arrived   time.Time
}

func (o *offline) Run(ctx context.Context, offer func(*algo.Algorithm, work.Job)) error {
	offer(o.algorithm, o)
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

func (o *offline) Renew() bool                       { return false }
func (o *offline) FixedBits() int                    { return 0 }
func (o *offline) Header(uint64) (work.Header, bool) { return o.header, true }
func (o *offline) Target() work.Target               { return work.Target{} }
func (o *offline) Arrived() time.Time                { return o.arrived }
func (o *offline) Void() bool                        { return false }

func (o *offline) Submit(context.Context, work.Share) work.Verdict {
	return work.Verdict{Outcome: work.Withheld, Reason: errOffline.Error()}
}
