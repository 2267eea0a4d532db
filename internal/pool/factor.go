package pool

import (
	"context"
	"math"
	"sync"
	"time"

	"adit/internal/algo"
	"adit/internal/work"
)

// Pool programs disagree on an algorithm's difficulty factor, and Stratum has no way to ask. If the pool's is lower, it
// refuses shares, and the refusals give it away. If it is higher, every share is accepted and most of the work goes
// unpaid; only a trial, a share that is too easy on purpose, can show that.

const (
	// A trial share misses the present difficulty by more than pools forgive.
	trialMargin = 0.97
	// maxTrialAttempts bounds the shares of one trial that may end with no clear verdict.
	maxTrialAttempts = 3

	// It takes so many refusals to infer a multiplier, if they quote no difficulty.
	inferringRefusals = 3
	// An inferred multiplier may come from a passing fault of the pool's, so it is put on trial this often.
	retrialInterval = 10 * time.Minute
	// An inferred multiplier is only a lower bound. It is rounded up by this much at most.
	inferredTolerance = 1.05
)

// A trial sends one share that meets only a lower multiplier than the present one.
type trial struct {
	lowest  float64 // that the share may meet
	adopted float64 // if the share is accepted
}

// A factor is what is known of one pool's difficulty factor, as a multiplier of the difficulties that it states. It
// is safe for concurrent use.
type factor struct {
	fixed bool // by the user

	mu         sync.Mutex
	multiplier float64
	confirmed  float64 // the multiplier when a share was last accepted
	trials     []trial // the next one first
	attempts   int
	running    chan struct{} // closed when the trial share that is under way has its verdict
	retrial    time.Time     // zero unless the multiplier is inferred
}

func newFactor(a *algo.Algorithm, o Options) *factor {
	f := &factor{fixed: o.FixedFactor || o.DifficultyScale != 1, multiplier: o.DifficultyScale, confirmed: o.DifficultyScale}
	for _, higher := range a.HigherFactors {
		if multiplier := a.DifficultyFactor / higher; !f.fixed {
			f.trials = append(f.trials, trial{multiplier, multiplier})
		}
	}
	return f
}

// Searched is the multiplier that the devices search with: lower than the pool's while a trial share is wanted.
func (f *factor) Searched() float64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.trials) > 0 {
		return f.trials[0].lowest
	}
	return f.multiplier
}

func (f *factor) Present() float64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.multiplier
}

// settled is the multiplier under which a share was last accepted.
func (f *factor) settled() float64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.confirmed
}

func meets(ratio, multiplier float64) bool { return ratio >= multiplier*(1-1e-9) }

// admit says whether to send a share that meets the given multiplier, and whether it is then a trial, which conclude
// must end. A share that depends on the trial under way waits for it.
func (f *factor) admit(ctx context.Context, ratio float64) (send, isTrial bool) {
	for ctx.Err() == nil {
		f.mu.Lock()
		running := f.running
		switch {
		case f.fixed || meets(ratio, f.multiplier):
			send = true
		case running == nil && len(f.trials) > 0 && meets(ratio, f.trials[0].lowest) && ratio < f.multiplier*trialMargin:
			f.running, send, isTrial = make(chan struct{}), true, true
		}
		f.mu.Unlock()
		if send || running == nil {
			return send, isTrial
		}
		select {
		case <-running:
		case <-ctx.Done():
		}
	}
	return meets(ratio, f.Present()), false
}

// conclude ends a trial with its share's verdict. If the job has ended meanwhile, an acceptance proves nothing: yiimp
// says yes to any share of a retired job.
func (f *factor) conclude(v work.Verdict, jobEnded bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	close(f.running)
	f.running = nil
	switch {
	case len(f.trials) == 0 || v.Outcome == work.Withheld:
	case v.Outcome == work.Accepted && !jobEnded:
		f.multiplier, f.confirmed = f.trials[0].adopted, f.trials[0].adopted
		f.trials, f.attempts, f.retrial = f.trials[1:], 0, time.Time{}
	case v.Outcome == work.Rejected && !notAboutTheHash.MatchString(v.Reason), f.attempts+1 == maxTrialAttempts:
		f.trials, f.attempts = nil, 0
	default:
		f.attempts++
	}
}

// learn takes in the latest of the verdicts, which was on no trial.
func (f *factor) learn(v verdicts) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.fixed {
		return
	}
	if !v[len(v)-1].refused() {
		f.confirmed = f.multiplier
		if !f.retrial.IsZero() && !time.Now().Before(f.retrial) {
			f.trials, f.retrial = []trial{{max(f.multiplier/2, 1), 1}}, time.Now().Add(retrialInterval)
		}
		return
	}
	if multiplier, quoted := v.quotedMultiplier(); quoted {
		if multiplier > 0 {
			f.multiplier, f.trials, f.retrial = multiplier, nil, time.Time{}
		}
		return
	}
	// The pool wants more than the best share that it has refused, so asking for that much holds back none that it would pay.
	low, _, refusals := v.bounds()
	if refusals < inferringRefusals || low < f.multiplier*inferredTolerance || math.IsInf(low, 1) {
		return
	}
	f.multiplier, f.trials, f.retrial = max(low, roundToPowerOfTwo(low, inferredTolerance)), nil, time.Time{}
	if f.multiplier*trialMargin > 1 {
		f.retrial = time.Now()
	}
}

// revert forgets what refusals have suggested since the last accepted share.
func (f *factor) revert() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.multiplier != f.confirmed {
		f.multiplier, f.trials = f.confirmed, nil
	}
	if f.multiplier*trialMargin <= 1 {
		f.retrial = time.Time{}
	}
}
