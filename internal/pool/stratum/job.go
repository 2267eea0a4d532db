package stratum

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync/atomic"
	"time"

	"adit/internal/work"
)

// maxLiveJobs is how many jobs stay valid on a pool that never sends a clean one.
const maxLiveJobs = 64

// A Job is what a dialect makes of a pool's notification.
type Job struct {
	Template
	ID         json.RawMessage // opaque, and sent back as it came
	Previous   [32]byte        // the hash of the block that it builds on
	Clean      bool            // it replaces the older jobs
	Difficulty *Difficulty     // the session's when it came
	Extranonce string          // what the pool binds shares to; a job with another one ends all older jobs
	Bits       work.Bits       // the network's target, if the pool tells it
	FixedBits  int             // as in work.Job
	Renewable  bool            // it has few nonces, and a new connection gets another Extranonce
}

// A liveJob is a published Job, and a work.SourceJob.
type liveJob struct {
	Job
	firstHeader []byte
	arrived     time.Time
	session     atomic.Pointer[Session] // changes if a later connection adopts the job
	state       atomic.Int32
}

// The states of a liveJob.
const (
	current  = iota
	replaced // by a clean job
	invalid  // its extranonce is no longer ours
)

func (j *liveJob) FixedBits() int      { return j.Job.FixedBits }
func (j *liveJob) Target() work.Target { return j.session.Load().targetOf(j.Difficulty) }
func (j *liveJob) Arrived() time.Time  { return j.arrived }
func (j *liveJob) Void() bool          { return j.state.Load() != current || j.session.Load().hasEnded() }

func (j *liveJob) Facts(roll uint64) work.Facts {
	facts := j.Template.Facts(roll)
	facts.ID = j.session.Load().Password.Quote(Unquoted(j.ID))
	facts.Difficulty, facts.Scaled = j.Difficulty.Stated, j.Difficulty.target == nil
	return facts
}

func (j *liveJob) repeats(older *liveJob) bool {
	return bytes.Equal(j.ID, older.ID) && bytes.Equal(j.firstHeader, older.firstHeader)
}

func (j *liveJob) reusesID(older *liveJob) bool {
	return bytes.Equal(j.ID, older.ID) && !j.repeats(older)
}

// Publish retires the jobs that this one ends, and offers it to the miner.
func (s *Session) Publish(job Job) {
	header, _ := job.Header(0)
	j := &liveJob{Job: job, firstHeader: header.Bytes, arrived: time.Now()}
	j.session.Store(s)
	s.skipped = skipped{lines: s.skipped.lines}
	first := !s.HasJob()
	for i, older := range s.live {
		switch {
		case j.Extranonce != older.Extranonce:
			older.state.Store(invalid)
		case j.reusesID(older), j.Clean && !j.repeats(older), len(s.live)-i >= maxLiveJobs:
			older.state.Store(replaced)
		}
	}
	s.live = append(slices.DeleteFunc(s.live, func(j *liveJob) bool { return j.state.Load() != current }), j)
	if first {
		s.handOver(s)
	}
	s.newest.Store(j)
	s.offer(j)
}

// RetireJobs ends the live jobs as a clean one would.
func (s *Session) RetireJobs() {
	for _, j := range s.live {
		j.state.CompareAndSwap(current, replaced)
	}
}

// adopt takes over the last connection's jobs that have the same extranonce and block as this one's first, since the
// pool can still credit them. The clean flag of a first job is ignored: it is always set.
func (s *Session) adopt(jobs []*liveJob) {
	first := s.live[0]
	kept := slices.DeleteFunc(slices.Clone(jobs), func(older *liveJob) bool {
		return older.Extranonce != first.Extranonce || older.Previous != first.Previous || first.reusesID(older)
	})
	for _, j := range kept {
		j.session.Store(s)
	}
	s.live = slices.Concat(kept, s.live)
}
