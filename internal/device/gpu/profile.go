package gpu

import (
	"adit/internal/algo/chain"
	"adit/internal/compiler/ptx"
	"adit/internal/device"
)

// Profile implements device.Profiler. It waits for each kernel before it starts the next, so the times add up to a
// little more than they do in mining, where the end of one kernel overlaps with the start of another.
func (s *searcher) Profile(r device.Range) ([]device.Part, error) {
	launches := s.planner.planFor(r).launches
	parts := make([]device.Part, len(launches))
	for i, l := range launches {
		parts[i].Stages = chain.Names(l.unit.Stages)
	}
	parts[0].Nonces = r.Count
	slot := s.idle[0]
	return parts, slot.start(r, func(i int, source ptx.Queue, queue func() error) error {
		took, err := s.ctx.Time(slot.stream, queue)
		parts[i].Time += took
		if err == nil && i > 0 {
			var length [1]uint32
			err = s.ctx.Read(length[:], source.Length)
			parts[i].Nonces += length[0]
		}
		return err
	})
}
