package gpu

import (
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"adit/internal/compiler/ptx"
	"adit/internal/device"
	"adit/internal/device/nvidia/cuda"
)

type searcher struct {
	ctx        *scope
	planner    *planner
	kernels    map[*unit]*kernel
	shape      device.Shape
	queueBytes int
	closing    atomic.Bool
	launchers  sync.WaitGroup // goroutines that launch resumable kernels
	idle       []*slot
	busy       []*slot // oldest first
}

// depth is how many ranges are under way at once. Each has its own stream, so one starts on the multiprocessors that
// the other has left, and the card never waits for the host. With a third, a co-scheduled kernel always has another to overlap with.
func (s *searcher) depth() uint64 {
	if s.planner.target.CoScheduled {
		return 3
	}
	return 2
}

func (s *searcher) prepare(p *program, card cuda.Properties) error {
	s.queueBytes = int(min(card.MemoryBytes/16, maxQueueBytes))
	if s.planner.needsScratch() { // which takes all the memory that it can get
		if err := s.ctx.dropDatasets(0); err != nil {
			return err
		}
	}
	room, err := s.scratchBudget(card)
	if err != nil {
		return err
	}
	var loading errgroup.Group
	var mu sync.Mutex
	if g := s.planner.chain.Generator; g != nil { // now, while the host makes its source
		loading.Go(func() error { return s.ctx.loadGenerator(g) })
	}
	for _, u := range s.planner.units {
		loading.Go(func() error {
			text, err := p.module(u, 1)
			if err != nil {
				return err
			}
			if gap := room.LookupGap(text.Scratch); gap > 1 {
				if text, err = p.module(u, gap); err != nil {
					return err
				}
			}
			k, err := loadKernel(s.ctx, text, card.Multiprocessors)
			if err == nil && s.planner.target.CoScheduled {
				err = s.ctx.PreferShared(k.function)
			}
			mu.Lock()
			defer mu.Unlock()
			s.kernels[u] = k
			return err
		})
	}
	if err := loading.Wait(); err != nil {
		return err
	}
	return s.makeSlots(room.Bytes)
}

// scratchBudget is one slot's share of the card's spare memory.
func (s *searcher) scratchBudget(card cuda.Properties) (device.ScratchBudget, error) {
	const busyThreads = 256 // keep a multiprocessor's ALU at work
	spare, err := cuda.UsableBytes(s.ctx)
	bytes := spare / s.depth()
	bytes -= min(bytes, uint64(s.queueBytes))
	return device.ScratchBudget{Bytes: bytes, Least: ptx.ScratchThreads, Most: uint64(card.Multiprocessors) * busyThreads / s.depth()}, err
}

func (s *searcher) makeSlots(room uint64) (err error) {
	var scratchBytes uint64
	largest := s.kernels[s.planner.units[0]] // by its scratch; its grid sets the granule
	for _, k := range s.kernels {
		if k.scratchBytes > room {
			return cuda.TooLittleMemory(s.depth()*k.scratchBytes, s.depth()*room)
		}
		if needed := k.fitScratch(room); needed > scratchBytes {
			largest, scratchBytes = k, needed
		}
	}
	s.shape = device.Shape{Depth: int(s.depth()), Granule: uint32(largest.blocks * largest.perBlock), Latency: device.Latency(largest.Scratch)}
	for range s.depth() {
		next := &slot{searcher: s}
		if next.stream, err = s.ctx.NewStream(); err != nil {
			return err
		}
		if err := next.scratch.reserve(s.ctx, int(scratchBytes/4)); err != nil {
			return err
		}
		s.idle = append(s.idle, next)
	}
	return nil
}

func (s *searcher) Shape() device.Shape { return s.shape }

func (s *searcher) Start(r device.Range) error {
	next := s.idle[0]
	s.idle, s.busy = slices.Delete(s.idle, 0, 1), append(s.busy, next)
	if err := next.start(r, nil); err != nil {
		return err
	}
	return s.ctx.buildAhead()
}

func (s *searcher) Finish() (device.Result, error) {
	oldest := s.busy[0]
	s.idle, s.busy = append(s.idle, oldest), slices.Delete(s.busy, 0, 1)
	return oldest.finish()
}

func (s *searcher) Close() error {
	s.closing.Store(true)
	s.launchers.Wait()
	return s.ctx.Close()
}
