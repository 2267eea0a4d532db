package pool

import (
	"context"
	"encoding/hex"
	"time"

	"adit/internal/algo"
	"adit/internal/miner"
	"adit/internal/source"
)

// A scoredJob is a pool's job as the miner gets it. Its verdicts go on that pool's record, whichever is mined by then.
type scoredJob struct {
	source.Job
	manager *Manager
	pool    *member
	arrived time.Time
}

func (j *scoredJob) Arrived() time.Time { return j.arrived }
func (j *scoredJob) Void() bool         { return j.Job.Void() || j.pool.paused.Load() }

func (j *scoredJob) Submit(ctx context.Context, share miner.Share) miner.Verdict {
	sent := time.Now()
	verdict := j.Job.Submit(ctx, share)
	latency := time.Since(sent)

	m, p := j.manager, j.pool
	difficulty := algo.Difficulty(share.Hash, p.Algorithm.DifficultyFactor)
	m.update(func() {
		r := &p.record
		r.Shares[verdict.Outcome]++
		if verdict.Outcome == miner.Withheld || verdict.Outcome == miner.Unanswered {
			return
		}
		facts := j.Facts(share.Roll)
		r.Latency, r.Extranonce2 = latency, hex.EncodeToString(facts.Extranonce2)
		if verdict.Outcome == miner.Accepted {
			r.AcceptedWork += miner.ExpectedHashes(j.Target())
			r.BestShare, r.LastShare = max(r.BestShare, difficulty), time.Now()
		}
		if verdict.Solved {
			r.Solved++
		}
		if run := p.refusals.add(judgedShare{verdict, difficulty, facts.Difficulty}); run != nil {
			m.say(m.options.Log.Warnf, "%s", m.diagnose(p, run))
		}
	})
	return verdict
}
