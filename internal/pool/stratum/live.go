package stratum

import (
	"reflect"
	"slices"
)

const (
	// maxLiveJobs is how many jobs stay valid on a pool that never sends a clean one.
	maxLiveJobs = 64

	// With fewer bytes of extranonce2 than this, a fast card can use a job up.
	ampleRoom = 2
)

// admit binds a new job to the present extranonce, and publishes it.
func (s *session) admit(j *job) (err error) {
	j.extranonce = s.extranonce
	if j.layout, err = layouts[s.Algorithm.Dialect](s.Algorithm, j.notice, j.extranonce); err != nil {
		return s.unusableJob("mining.notify", err)
	}
	if s.pad != nil {
		j.dataset, j.height = s.pad.Data, uint32(s.pad.Tip.Height+1)
	}
	s.publish(j)
	if s.cramped = j.room < ampleRoom && j.hasVersion; s.cramped {
		return s.askToRollVersions()
	}
	return nil
}

// publish retires the jobs that j ends, and offers it.
func (s *session) publish(j *job) {
	j.session.Store(s)
	s.skipped = skipped{lines: s.skipped.lines}
	if j.hasVersion {
		j.versionMask = s.versionMask.Load()
	}
	first := !s.established()
	for i, older := range s.live {
		switch {
		case j.extranonce != older.extranonce:
			older.standing.Store(disowned)
		case j.reusesID(older), j.clean && !j.repeats(older), len(s.live)-i >= maxLiveJobs:
			older.standing.Store(replaced)
		}
	}
	s.live = append(slices.DeleteFunc(s.live, func(j *job) bool { return j.standing.Load() != current }), j)
	if first {
		s.handOver(s)
	}
	s.offer(j)
}

// adopt takes over those jobs of the last connection that the pool can still credit, having given this one the same
// extranonce on the same block. That the first job is clean says nothing: it always is.
func (s *session) adopt(jobs []*job) {
	first := s.live[0]
	kept := slices.DeleteFunc(slices.Clone(jobs), func(older *job) bool {
		return older.extranonce != first.extranonce || older.previous != first.previous || first.reusesID(older)
	})
	for _, j := range kept {
		j.session.Store(s)
	}
	s.live = slices.Concat(kept, s.live)
}

func (j *job) repeats(older *job) bool { return reflect.DeepEqual(j.notice, older.notice) }

func (j *job) reusesID(older *job) bool { return slices.Equal(j.id, older.id) && !j.repeats(older) }
