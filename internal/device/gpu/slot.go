package gpu

import (
	"fmt"
	"slices"

	"adit/internal/cuda"
	"adit/internal/device"
	"adit/internal/ptx"
)

const (
	// firstCandidates is the room for candidates until a range finds more.
	firstCandidates = 1 << 12
	// queueBytes bounds the memory in which one slot passes digests between kernels.
	queueBytes = 256 << 20
)

// A slot is a stream and the memory of the range that runs in it.
type slot struct {
	*searcher
	stream   cuda.Stream
	running  device.Range
	counters buffer // by queue
	found    buffer
	digests  buffer // cut into the plan's buffers
}

// A buffer is device memory that only grows.
type buffer struct {
	address cuda.Address
	words   int
}

// reserve makes room for so many words, and keeps none of the old ones.
func (b *buffer) reserve(ctx cuda.Context, words int) (err error) {
	if words <= b.words {
		return nil
	}
	if b.words > 0 {
		if err := ctx.Free(b.address); err != nil {
			return err
		}
	}
	b.words = 0
	if b.address, err = ctx.Allocate(words); err != nil {
		return fmt.Errorf("%w: %d MiB more are needed", err, (4*words-1)>>20+1)
	}
	b.words = words
	return nil
}

func (s *slot) start(r device.Range) error {
	s.running = r
	p := s.planner.planFor(r.Header)
	queues, batch, err := s.layOutQueues(p)
	if err != nil {
		return err
	}
	// Even batches leave no short one at the end, which could not fill the card.
	batches := (uint64(r.Count) + uint64(batch) - 1) / uint64(batch)
	for i := range batches {
		from, to := uint64(r.Count)*i/batches, uint64(r.Count)*(i+1)/batches
		// The candidates' counter is the first, and runs on through the batches.
		kept := int(min(i, 1))
		if kept < len(queues) {
			if err := s.ctx.Zero(s.stream, queues[kept].Length, len(queues)-kept); err != nil {
				return err
			}
		}
		for _, l := range p.launches {
			args := ptx.Arguments{First: r.First + uint32(from), Count: uint32(to - from), Limit: r.Limit}
			if l.source != nonceRange {
				args.Source = queues[l.source]
			}
			for arm, sink := range l.sinks {
				args.Sinks[arm] = queues[sink]
			}
			if err := s.kernels[l.unit].launch(s.ctx, s.stream, r.Header, args); err != nil {
				return err
			}
		}
	}
	return nil
}

// layOutQueues gives each of a plan's queues its memory, and says how many nonces they can take at once.
func (s *slot) layOutQueues(p *plan) (queues []ptx.Queue, batch int, err error) {
	byQueue, buffers := p.buffers()
	recordWords := 1 + slices.Max(p.digestSizes)/4
	batch = ptx.MaxCount
	if buffers > 0 {
		batch = queueBytes / (4 * recordWords * buffers) &^ 31
	}
	if err := s.counters.reserve(s.ctx, len(byQueue)); err != nil {
		return nil, 0, err
	}
	if err := s.found.reserve(s.ctx, firstCandidates); err != nil {
		return nil, 0, err
	}
	if err := s.digests.reserve(s.ctx, min(buffers, 1)*queueBytes/4); err != nil {
		return nil, 0, err
	}
	for id, index := range byQueue {
		q := ptx.Queue{Length: s.counters.address + 4*uint64(id), Records: s.found.address, Capacity: uint32(s.found.words)}
		if index >= 0 {
			q.Records, q.Capacity = s.digests.address+uint64(4*recordWords*batch*index), uint32(batch)
		}
		queues = append(queues, q)
	}
	return queues, batch, nil
}

func (s *slot) finish(found []uint32) ([]uint32, error) {
	var counted [1]uint32
	if err := s.ctx.Wait(s.stream); err != nil {
		return found, err
	}
	if err := s.ctx.Read(counted[:], s.counters.address); err != nil || counted[0] == 0 {
		return found, err
	}
	count := int(counted[0])
	switch {
	case counted[0] > s.running.Count:
		return found, fmt.Errorf("the card reports %d candidates among %d nonces", count, s.running.Count)
	case count > s.found.words:
		// The kernel counted those that it had no room for, so a second run loses none.
		if err := s.found.reserve(s.ctx, count); err != nil {
			return found, err
		}
		if err := s.start(s.running); err != nil {
			return found, err
		}
		return s.finish(found)
	}
	found = append(found, make([]uint32, count)...)
	return found, s.ctx.Read(found[len(found)-count:], s.found.address)
}
