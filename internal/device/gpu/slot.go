package gpu

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"time"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/ptx"
	"adit/internal/device"
	"adit/internal/device/nvidia/cuda"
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
	inputs    []byte // of its job
	dataset   cuda.Address
	queued    chan error // gets the error of a goroutine that launches it, if there is one
	measured  measurement
	counts    []uint32 // of candidates and of dropped nonces, once the stream is empty
	// countsAreZero is set while both of those are known to be zero, which saves a launch to clear them.
	countsAreZero bool
	counters      buffer // by queue
	found         buffer
	digests       buffer // cut into the plan's buffers
	scratch       buffer // of whichever kernel is running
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

// An observer is given each launch of a plan to queue.
type observer func(n int, source ptx.Queue, queue func() error) error

// start queues a range. The observer may be nil.
func (s *slot) start(r device.Range, observe observer) error {
	p := s.planner.planFor(r)
	s.running, s.began, s.oneKernel = r, time.Now(), len(p.launches) == 1
	queues, batch, err := s.layOutQueues(p)
	if err != nil {
		return err
	}
	dataset := s.planner.chain.DatasetFor(r.Header)
	if s.dataset, err = s.ctx.use(dataset); err != nil {
		return err
	}
	s.inputs = s.planner.chain.JobInputs(r.Header.Bytes, dataset)
	s.queued = nil
	threads := s.resumableThreads(p)
	if threads > 0 {
		batch = min(batch, threads)
	}
	if threads == 0 || observe != nil {
		return s.queueBatches(p, queues, batch, observe)
	}
	// The launches of a resumable kernel are waited for one by one, which must hold up neither the caller nor another slot.
	s.queued = make(chan error, 1)
	s.launchers.Go(func() { s.queued <- s.queueBatches(p, queues, batch, nil) })
	return nil
}

func (s *slot) queueBatches(p *plan, queues []ptx.Queue, batch int, observe observer) (err error) {
	r := s.running
	// Even batches of whole granules leave no block idle.
	granule := uint64(min(int(s.shape.Granule), batch))
	granules, perBatch := (uint64(r.Count)+granule-1)/granule, uint64(batch)/granule
	batches := (granules + perBatch - 1) / perBatch
	counted := queues[:firstDigests]
	if p.forks() {
		counted = queues
	}
	for i := range batches {
		from, to := granules*i/batches*granule, min(granules*(i+1)/batches*granule, uint64(r.Count))
		// The counts of candidates and of dropped nonces run on through the batches.
		toZero := counted
		if i > 0 || s.countsAreZero {
			toZero, s.countsAreZero = toZero[firstDigests:], false
		}
		if len(toZero) > 0 {
			if err := s.ctx.Zero(s.stream, toZero[0].Length, len(toZero)); err != nil {
				return err
			}
		}
		for n, l := range p.launches {
			args := ptx.Arguments{Scratch: s.scratch.address, Dataset: s.dataset, First: r.First + uint32(from), Count: uint32(to - from), Limit: r.Limit}
			if l.source != nonceRange {
				args.Source = queues[l.source]
			}
			for arm, sink := range l.sinks {
				args.Sinks[arm] = queues[sink]
			}
			queue := func() error { return s.launch(s.kernels[l.unit], args) }
			if observe == nil {
				err = queue()
			} else {
				err = observe(n, args.Source, queue)
			}
			if err != nil {
				return err
			}
		}
	}
	s.counts, err = s.ctx.Fetch(s.stream, s.counters.address, int(firstDigests))
	return err
}

// layOutQueues gives each of a plan's queues its memory, and says how many nonces they can take at once.
func (s *slot) layOutQueues(p *plan) (queues []ptx.Queue, batch int, err error) {
	placements, buffers := p.assignBuffers()
	queues = make([]ptx.Queue, len(p.digestSizes))
	s.countsAreZero = s.countsAreZero && len(queues) <= s.counters.words
	if err := cmp.Or(
		s.counters.reserve(s.ctx, len(queues)),
		s.found.reserve(s.ctx, firstCandidates),
		s.digests.reserve(s.ctx, min(buffers, 1)*s.queueBytes/4),
	); err != nil {
		return nil, 0, err
	}
	queues[candidates] = ptx.Queue{Records: s.found.address, Capacity: uint32(s.found.words), TileBytes: ptx.TileBytes(1)}
	for id := range queues {
		queues[id].Length = s.counters.address + 4*uint64(id)
	}
	if buffers == 0 {
		return queues, ptx.MaxCount, nil
	}
	tileBytes := ptx.TileBytes(1 + slices.Max(p.digestSizes)/4)
	tiles := s.queueBytes / int(tileBytes) / buffers
	batch = (tiles - 1) * ir.WarpLanes // where two queues meet, each may have a tile half full
	for id, at := range placements {
		first := at.buffer * tiles
		queues[id].Capacity, queues[id].TileBytes = uint32(batch), tileBytes
		if at.backward {
			first, queues[id].TileBytes = first+tiles-1, -tileBytes
		}
		queues[id].Records = s.digests.address + uint64(first)*uint64(tileBytes)
	}
	return queues, batch, nil
}

// await polls, which is cheaper for the host but notices the end later, only if the other slot's range hides the delay.
// That takes long ranges of one kernel: those of several kernels interleave, and may end together.
func (s *slot) await() error {
	// The runtime's sysmon preempts a goroutine that never yields, and polls hard for a while each time.
	runtime.Gosched()
	defer func() { s.lastTook = time.Since(s.began) }()
	if s.oneKernel && s.lastTook > 2*time.Duration(s.shape.Depth)*cuda.PollPeriod {
		return s.ctx.Poll(s.stream)
	}
	return s.ctx.Wait(s.stream)
}

func (s *slot) finish() (device.Result, error) {
	if s.queued != nil {
		if err := <-s.queued; err != nil {
			return device.Result{}, err
		}
	}
	if err := s.await(); err != nil {
		return device.Result{}, err
	}
	counts := s.counts
	s.countsAreZero = slices.Max(counts) == 0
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
		return s.finish()
	}
	nonces := make([]uint32, count)
	if count > 0 {
		if err := s.ctx.Read(nonces, s.found.address); err != nil {
			return device.Result{}, err
		}
	}
	return device.Nonces(s.running.Count-counts[dropped], nonces...), nil
}
