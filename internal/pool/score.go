package pool

import (
	"context"
	"encoding/hex"
	"time"

	"adit/internal/work"
)

// A scoredJob is a pool's job as the miner gets it. Its verdicts go on that pool's record, whichever is mined by then.
type scoredJob struct {
	work.SourceJob
	manager  *Manager
	pool     *upstream
	arrived  time.Time
	patience time.Duration // until a verdict is overdue
}

func (j *scoredJob) Arrived() time.Time { return j.arrived }
func (j *scoredJob) Void() bool         { return j.SourceJob.Void() || j.pool.paused.Load() }

func (j *scoredJob) Submit(ctx context.Context, share work.Share) work.Verdict {
	m, p, facts := j.manager, j.pool, j.Facts(share.Roll)
	judged := judgedShare{difficulty: work.Difficulty(share.Hash, p.Algorithm.DifficultyFactor), stated: facts.Difficulty}
	send, isTrial := true, false
	if facts.Scaled {
		send, isTrial = p.factor.admit(ctx, judged.ratio())
	}
	if !send {
		return work.Verdict{Outcome: work.NearMiss}
	}

	sent, answered := time.Now(), false
	patience := j.patience
	overdue := time.AfterFunc(patience, func() {
		m.update(func() {
			if !answered {
				p.strike(refusalStrikes, patience, "it does not answer shares")
			}
		})
	})
	judged.Verdict = j.SourceJob.Submit(ctx, share)
	latency, inTime := time.Since(sent), overdue.Stop()

	m.update(func() {
		answered = true
		switch {
		case isTrial:
			p.factor.conclude(judged.Verdict, j.SourceJob.Void())
			if judged.refused() {
				judged.Outcome = work.Trial
				m.logLater(m.plan.Options.Log.Infof, "%s refused a trial share, as expected: it takes no easier ones", p.record.Name)
			}
		case judged.refused() || judged.Outcome == work.Accepted:
			p.recordVerdict(judged, facts.Scaled)
		}
		if inTime || judged.Outcome == work.Accepted {
			p.countStrikes(judged.Verdict)
		}
		j.record(judged, facts, latency)
		m.announceFactor(p)
		if judged.refused() && p.strikes.refusalsInRow > 0 {
			m.diagnose(p, diagnosedRefusals)
		}
	})
	return judged.Verdict
}

// recordVerdict takes an acceptance or a refusal as evidence of the pool's difficulty factor.
func (p *upstream) recordVerdict(s judgedShare, scaled bool) {
	p.verdicts = p.verdicts.add(s)
	if scaled {
		p.factor.learn(p.verdicts)
	}
	// A refusal that the factor now explains will not happen again.
	if explained := scaled && !p.factor.fixed && s.ratio() <= p.factor.Present(); s.refused() && !explained {
		p.strikes.refusalsInRow++
	}
}

func (p *upstream) countStrikes(v work.Verdict) {
	switch v.Outcome {
	case work.Accepted:
		p.strikes, p.unpaid = strikes{}, 0
	case work.Rejected:
		p.strike(refusalStrikes, 0, "it refuses every share: "+v.Reason)
	case work.Unanswered:
		p.strike(refusalStrikes, 0, "it does not answer shares")
	case work.Late, work.Withheld:
		if !p.solo { // a node's lost races are no fault of its own
			p.strike(1, 0, "every share is stale: "+v.Reason)
		}
	}
}

func (j *scoredJob) record(s judgedShare, facts work.Facts, latency time.Duration) {
	r := &j.pool.record
	r.Shares.Add(s.Outcome)
	if s.Outcome == work.Withheld || s.Outcome == work.Unanswered {
		return
	}
	r.LatencySeconds, r.Extranonce2 = latency.Seconds(), hex.EncodeToString(facts.Extranonce2)
	if s.Outcome == work.Accepted {
		r.BestShare, r.LastShare = max(r.BestShare, s.difficulty), time.Now()
	}
	if s.Solved {
		r.Solved++
	}
}

// announceFactor logs a new multiplier once the pool has accepted a share under it.
func (m *Manager) announceFactor(p *upstream) {
	if multiplier := p.factor.settled(); multiplier != p.announced {
		p.announced = multiplier
		m.logLater(m.plan.Options.Log.Infof, "%s has the difficulty factor %.6g; mining as with -m %.6g", p.record.Name, p.Algorithm.DifficultyFactor/multiplier, multiplier)
	}
}
