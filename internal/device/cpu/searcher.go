package cpu

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"adit/internal/device"
)

// A searcher hands each range to the first worker that is free.
type searcher struct {
	codeCache *codeCache
	queue     chan *task
	workers   sync.WaitGroup
	closed    atomic.Bool

	tasks              []task // a ring
	oldest, unfinished int
}

type task struct {
	device.Range
	found []uint32
	done  chan error
}

func newSearcher(cc *codeCache) *searcher {
	threads := cc.threads
	// With one range more than there are workers, the first to finish finds the next waiting.
	s := &searcher{codeCache: cc, tasks: make([]task, threads+1), queue: make(chan *task, threads+1)}
	for i := range s.tasks {
		s.tasks[i].done = make(chan error, 1)
	}
	for range threads {
		s.workers.Go(s.work)
	}
	return s
}

func (s *searcher) work() {
	w := newWorker(s.codeCache)
	defer w.scratch.Close()
	for t := range s.queue {
		var err error
		t.found, err = w.search(t.Range, t.found[:0], &s.closed)
		t.done <- err
	}
}

func (s *searcher) Shape() device.Shape {
	return device.Shape{Depth: len(s.tasks), Granule: s.codeCache.granule(), Latency: s.codeCache.latency}
}

// check refuses a range that the searcher cannot take at any time.
func (s *searcher) check(r device.Range) error {
	if s.closed.Load() {
		return errors.New("the CPU searcher is closed")
	}
	return s.codeCache.chain.CheckSize(r.Header.Bytes)
}

func (s *searcher) Start(r device.Range) error {
	if err := s.check(r); err != nil {
		return err
	}
	if s.unfinished == len(s.tasks) {
		return fmt.Errorf("the CPU already has %d unfinished ranges", s.unfinished)
	}
	t := &s.tasks[(s.oldest+s.unfinished)%len(s.tasks)]
	t.Range = r
	s.unfinished++
	s.queue <- t
	return nil
}

func (s *searcher) Finish() (device.Result, error) {
	if s.unfinished == 0 {
		return device.Result{}, errors.New("the CPU has no unfinished range")
	}
	t := &s.tasks[s.oldest]
	s.oldest, s.unfinished = (s.oldest+1)%len(s.tasks), s.unfinished-1
	err := <-t.done
	return device.Nonces(t.Count, t.found...), err
}

func (s *searcher) Close() error {
	if s.closed.Swap(true) {
		return nil
	}
	close(s.queue)
	s.workers.Wait()
	s.unfinished = 0
	s.codeCache.close()
	return nil
}
