package cpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"adit/internal/compiler/ir"
	"adit/internal/device"
)

// A searcher hands each range to the first worker that is free.
type searcher struct {
	codeCache    *codeCache
	datasets     *datasetStore
	queue, ended chan *task // each has room for all unfinished tasks
	workers      sync.WaitGroup

	open     context.Context // until Close
	end      context.CancelCauseFunc
	starting sync.Mutex // lets another goroutine close the searcher while Start makes a dataset
	closing  sync.Once

	unfinished []*task // oldest first
	spare      []*task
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
	err   error
}

func newSearcher(cc *codeCache, datasets *datasetStore) *searcher {
	depth := cc.threads + 1 // the first worker to finish finds the next range waiting
	s := &searcher{codeCache: cc, datasets: datasets, queue: make(chan *task, depth), ended: make(chan *task, depth)}
	s.open, s.end = context.WithCancelCause(context.Background())
	for range depth {
		s.spare = append(s.spare, new(task))
	}
	for range cc.threads {
		s.workers.Go(s.work)
	}
	return s
}

func (s *searcher) work() {
	defer lengthenSlice()()
	w := newWorker(s.codeCache)
	defer w.scratch.Close()
	for t := range s.queue {
		t.found, t.err = w.search(s.open, t.boundRange, t.found[:0])
		t.release()
		s.ended <- t
	}
}

func (s *searcher) Shape() device.Shape {
	return device.Shape{Depth: cap(s.queue), Granule: s.codeCache.granule(), Latency: s.codeCache.latency, Tuning: s.codeCache.tuning()}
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
	if len(s.unfinished) == cap(s.queue) {
		return fmt.Errorf("the CPU already has %d unfinished ranges", len(s.unfinished))
	}
	bound, err := s.bind(r)
	if err != nil {
		return err
	}
	t := s.spare[0]
	t.boundRange = bound
	s.spare, s.unfinished = slices.Delete(s.spare, 0, 1), append(s.unfinished, t)
	s.queue <- t
	return nil
}

func (s *searcher) Finish() (device.Result, error) {
	if len(s.unfinished) == 0 {
		return device.Result{}, errors.New("the CPU has no unfinished range")
	}
	t := <-s.ended
	result := device.Nonces(t.Count, t.found...)
	result.Overtook = slices.Index(s.unfinished, t)
	s.spare, s.unfinished = append(s.spare, t), slices.Delete(s.unfinished, result.Overtook, result.Overtook+1)
	return result, t.err
}

func (s *searcher) Close() error {
	s.closing.Do(func() {
		s.end(errClosed)
		s.starting.Lock()
		defer s.starting.Unlock()
		close(s.queue)
		s.workers.Wait()
		s.unfinished = nil
		s.codeCache.close()
	})
	return nil
}
