package cpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"adit/internal/compiler/ir"
	"adit/internal/device"
)

// A searcher hands each range to the first worker that is free.
type searcher struct {
	codeCache *codeCache
	datasets  *datasetStore
	queue     chan *task
	workers   sync.WaitGroup

	open     context.Context // until Close
	end      context.CancelCauseFunc
	starting sync.Mutex // lets another goroutine close the searcher while Start makes a dataset
	closing  sync.Once

	tasks              []task // a ring
	oldest, unfinished int
}

var errClosed = errors.New("the CPU searcher is closed")

// A boundRange has the dataset that it reads, until it is released.
type boundRange struct {
	device.Range
	dataset *ir.Dataset
	made    *madeDataset // if the store holds that
}

func (r boundRange) release() {
	if r.made != nil {
		r.made.release()
	}
}

type task struct {
	boundRange
	found []uint32
	done  chan error
}

func newSearcher(cc *codeCache, datasets *datasetStore) *searcher {
	threads := cc.threads
	// With one range more than there are workers, the first to finish finds the next waiting.
	s := &searcher{codeCache: cc, datasets: datasets, tasks: make([]task, threads+1), queue: make(chan *task, threads+1)}
	s.open, s.end = context.WithCancelCause(context.Background())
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
		t.found, err = w.search(s.open, t.boundRange, t.found[:0])
		t.release()
		t.done <- err
	}
}

func (s *searcher) Shape() device.Shape {
	return device.Shape{Depth: len(s.tasks), Granule: s.codeCache.granule(), Latency: s.codeCache.latency, Tuning: s.codeCache.tuning()}
}

// bind finds or makes a range's dataset. It refuses a range that the searcher cannot take at any time.
func (s *searcher) bind(r device.Range) (boundRange, error) {
	c := s.codeCache.chain
	if err := cmp.Or(context.Cause(s.open), c.CheckSize(r.Header.Bytes)); err != nil {
		return boundRange{}, err
	}
	dataset := c.DatasetFor(r.Header)
	if dataset == nil && c.Dataset != nil {
		return boundRange{}, fmt.Errorf("%s has no dataset to read", c.Name)
	}
	if dataset == nil || dataset.Recipe == nil {
		return boundRange{r, dataset, nil}, nil
	}
	made, err := s.datasets.acquire(s.open, dataset)
	if err != nil {
		return boundRange{}, err
	}
	return boundRange{r, &made.Dataset, made}, nil
}

// Start waits if the range's dataset has to be made.
func (s *searcher) Start(r device.Range) error {
	s.starting.Lock()
	defer s.starting.Unlock()
	if s.unfinished == len(s.tasks) {
		return fmt.Errorf("the CPU already has %d unfinished ranges", s.unfinished)
	}
	bound, err := s.bind(r)
	if err != nil {
		return err
	}
	t := &s.tasks[(s.oldest+s.unfinished)%len(s.tasks)]
	t.boundRange = bound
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
	s.closing.Do(func() {
		s.end(errClosed)
		s.starting.Lock()
		defer s.starting.Unlock()
		close(s.queue)
		s.workers.Wait()
		s.unfinished = 0
		s.codeCache.close()
	})
	return nil
}
