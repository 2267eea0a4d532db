package miner

import (
	"sync"

	"adit/internal/algo"
	"adit/internal/algo/family"
	"adit/internal/device"
	"adit/internal/report"
	"adit/internal/work"
)

// rememberedJobs is how many jobs back a repeated one is recognized.
const rememberedJobs = 4096

// allocator shares the newest job's nonces out to the devices, each nonce once.
type allocator struct {
	log report.Log

	mu      sync.Mutex
	current *openJob
	changed chan struct{} // closed when current is replaced

	// A job is known by its first header, since pools repeat work under the old id or a new one.
	cursors map[string]*cursor
	order   []string // the keys of cursors, oldest first
}

// A cursor is how far a job has been handed out: all headers before roll, and the first nonces of that one.
type cursor struct {
	roll   uint64
	nonces uint64
}

// An openJob is one that is being handed out.
type openJob struct {
	*cursor
	task
	header     *work.Header        // number roll; nil when the job has run out
	nextHeader func() *work.Header // number roll+1, which is being built in the background
}

// A task is a job with what hashes it.
type task struct {
	job       work.Job
	serial    uint64 // in the order of offers
	algorithm *algo.Algorithm
	program   family.Program
}

// A jobRange is a range, with where it came from.
type jobRange struct {
	device.Range
	task
	roll uint64
}

func newAllocator(log report.Log) *allocator {
	return &allocator{log: log, changed: make(chan struct{}), cursors: map[string]*cursor{}}
}

// offer takes a job with its header number 0.
func (a *allocator) offer(t task, first work.Header) {
	a.mu.Lock()
	defer a.mu.Unlock()
	w := &openJob{cursor: a.cursorFor(string(first.Bytes)), task: t, header: &first}
	if w.roll > 0 {
		w.header = t.header(w.roll)
	}
	w.buildAhead()
	a.current = w
	close(a.changed)
	a.changed = make(chan struct{})
}

func (a *allocator) cursorFor(key string) *cursor {
	if a.cursors[key] == nil {
		if len(a.order) == rememberedJobs {
			delete(a.cursors, a.order[0])
			a.order = a.order[1:]
		}
		a.cursors[key] = new(cursor)
		a.order = append(a.order, key)
	}
	return a.cursors[key]
}

// take hands out the next range. If there is none it returns instead a channel that is closed when there may be.
func (a *allocator) take(size device.Size) (jobRange, <-chan struct{}) {
	a.mu.Lock()
	defer a.mu.Unlock()
	w := a.current
	if w == nil || w.header == nil || w.job.Void() {
		return jobRange{}, a.changed
	}
	count := uint64(device.NonceSpace) >> w.job.FixedBits()
	first := w.program.Info().Nonce(*w.header) &^ uint32(count-1)
	rest := device.Span{Header: *w.header, Target: w.job.Target(), First: first + uint32(w.nonces), Count: count - w.nonces}
	r, _ := rest.Take(size)
	r.MayDrop = true
	g := jobRange{r, w.task, w.roll}

	w.nonces += uint64(r.Count)
	if w.nonces == count {
		*w.cursor = cursor{roll: w.roll + 1}
		w.header = w.nextHeader()
		w.buildAhead()
		if w.header == nil {
			a.log.Warnf("Every nonce of this job has been tried and it has no extranonce2 left; waiting for a new job")
		}
	}
	return g, nil
}

// buildAhead starts on the next header, whose Merkle root may take milliseconds that a device cannot wait.
func (w *openJob) buildAhead() {
	roll := w.roll + 1
	w.nextHeader = sync.OnceValue(func() *work.Header { return w.task.header(roll) })
	go w.nextHeader()
}

func (t task) header(roll uint64) *work.Header {
	if h, ok := t.job.Header(roll); ok {
		return &h
	}
	return nil
}
