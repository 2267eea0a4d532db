package gpu

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"time"

	"adit/internal/cuda"
	"adit/internal/device"
	"adit/internal/ptx"
)

const (
	// firstCandidates is the room for candidates until a range finds more.
	firstCandidates = 1 << 12
	// maxQueueBytes is the memory in which one slot passes digests between kernels, unless the card is small.
	maxQueueBytes = 192 << 20
)

// A slot is a stream and the memory of the range that runs in it.
type slot struct {
	*searcher
	stream    cuda.Stream
	began     time.Time
	lastTook  time.Duration // from the start of the last range to its end
	oneKernel bool
	running   device.Range
	counts    []uint32 // of candidates and of dropped nonces, once the stream is empty
	// countedNothing is set while both of those are known to be zero, which saves a launch to clear them.
	countedNothing bool
	counters       buffer // by queue
	found          buffer
	digests        buffer // cut into the plan's buffers
	scratch        buffer // of whichever kernel is running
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

// start queues a range. If after is not nil, it is called after each launch has been queued.
func (s *slot) start(r device.Range, after func(launch int, source ptx.Queue) error) error {
	p := s.planner.planFor(r)
	s.running, s.began, s.oneKernel = r, time.Now(), len(p.launches) == 1
	queues, batch, err := s.layOutQueues(p)
	if err != nil {
		return err
	}
	if err := s.hold(r.Dataset); err != nil {
		return err
	}
	// Even batches leave no short one at the end, which could not fill the card.
	batches := (uint64(r.Count) + uint64(batch) - 1) / uint64(batch)
	for i := range batches {
		from, to := uint64(r.Count)*i/batches, uint64(r.Count)*(i+1)/batches
		// The counts of candidates and of dropped nonces run on through the batches.
		stale := queues
		if i > 0 || s.countedNothing {
			stale, s.countedNothing = queues[firstDigests:], false
		}
		if len(stale) > 0 {
			if err := s.ctx.Zero(s.stream, stale[0].Length, len(stale)); err != nil {
				return err
			}
		}
		for n, l := range p.launches {
			args := ptx.Arguments{Scratch: s.scratch.address, Dataset: s.dataset.address, First: r.First + uint32(from), Count: uint32(to - from), Limit: r.Limit}
			if l.source != nonceRange {
				args.Source = queues[l.source]
			}
			for arm, sink := range l.sinks {
				args.Sinks[arm] = queues[sink]
			}
			if err := s.kernels[l.unit].launch(s.ctx, s.stream, r.Header, args); err != nil {
				return err
			}
			if after != nil {
				if err := after(n, args.Source); err != nil {
					return err
				}
			}
		}
	}
	s.counts, err = s.ctx.Fetch(s.stream, s.counters.address, int(firstDigests))
	return err
}

// layOutQueues gives each of a plan's queues its memory, and says how many nonces they can take at once.
func (s *slot) layOutQueues(p *plan) (queues []ptx.Queue, batch int, err error) {
	byQueue, buffers := p.buffers()
	recordWords := 1 + slices.Max(p.digestSizes)/4
	batch = ptx.MaxCount
	if buffers > 0 {
		batch = s.queueBytes / (4 * recordWords * buffers) &^ 31
	}
	s.countedNothing = s.countedNothing && len(byQueue) <= s.counters.words
	if err := cmp.Or(
		s.counters.reserve(s.ctx, len(byQueue)),
		s.found.reserve(s.ctx, firstCandidates),
		s.digests.reserve(s.ctx, min(buffers, 1)*s.queueBytes/4),
	); err != nil {
		return nil, 0, err
	}
	queues = make([]ptx.Queue, len(byQueue))
	for id, index := range byQueue {
		if index >= 0 {
			queues[id] = ptx.Queue{Records: s.digests.address + uint64(4*recordWords*batch*index), Capacity: uint32(batch)}
		} else if queueID(id) == candidates {
			queues[id] = ptx.Queue{Records: s.found.address, Capacity: uint32(s.found.words)}
		}
		queues[id].Length = s.counters.address + 4*uint64(id)
	}
	return queues, batch, nil
}

// await may be late if the other slot has enough work to hide that: if ranges are long and run one after the other.
// Those of several kernels take turns, and may end together.
func (s *slot) await() error {
	// Go's monitor takes the processor from a goroutine that never yields, and polls hard for a while each time.
	runtime.Gosched()
	defer func() { s.lastTook = time.Since(s.began) }()
	if s.oneKernel && s.lastTook > 2*depth*cuda.PollPeriod {
		return s.ctx.Poll(s.stream)
	}
	return s.ctx.Wait(s.stream)
}

func (s *slot) finish(found []uint32) (device.Result, error) {
	if err := s.await(); err != nil {
		return device.Result{}, err
	}
	counts := s.counts
	s.countedNothing = slices.Max(counts) == 0
	count := int(counts[candidates])
	if uint64(count)+uint64(counts[dropped]) > uint64(s.running.Count) {
		return device.Result{}, fmt.Errorf("the card reports %d candidates among %d nonces", count, s.running.Count)
	}
	if count > s.found.words {
		// The kernel counted those that it had no room for, so a second run loses none.
		if err := s.found.reserve(s.ctx, count); err != nil {
			return device.Result{}, err
		}
		if err := s.start(s.running, nil); err != nil {
			return device.Result{}, err
		}
		return s.finish(found)
	}
	result := device.Result{Hashed: s.running.Count - counts[dropped], Candidates: append(found, make([]uint32, count)...)}
	if count == 0 {
		return result, nil
	}
	return result, s.ctx.Read(result.Candidates[len(found):], s.found.address)
}
