package miner

import (
	"cmp"
	"sync"

	"adit/internal/algo"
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
	refusal string        // why the newest job is not the current one
	changed chan struct{} // closed when either is replaced

	// A job is known by its first header, since pools repeat work under the old id or a new one.
	cursors map[jobKey]*cursor
	order   []jobKey // the keys of cursors, oldest first
}

type jobKey struct {
	bytes  string
	height uint64
	seed   [32]byte
}

func keyOf(first work.Header) jobKey {
	return jobKey{string(first.Bytes), first.Height, *cmp.Or(first.Seed, new([32]byte))}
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
	setup     *setup
	upcoming  []*setup // which later jobs may need
}

// A jobRange is a range, with where it came from.
type jobRange struct {
	device.Range
	task
	roll     uint64
	forAudit bool // its limit is above the target's
}

// A drought is why a device has no range.
type drought struct {
	reason string          // if there is more to say than that no job has come
	over   <-chan struct{} // closed when there may be one
}

func newAllocator(log report.Log) *allocator {
	return &allocator{log: log, changed: make(chan struct{}), cursors: map[jobKey]*cursor{}}
}

// offer takes a job with its header number 0.
func (a *allocator) offer(t task, first work.Header) {
	a.mu.Lock()
	defer a.mu.Unlock()
	w := &openJob{cursor: a.cursorFor(keyOf(first)), task: t, header: &first}
	if w.roll > 0 {
		w.header = t.header(w.roll)
	}
	w.buildAhead()
	a.current, a.refusal = w, ""
	a.wake()
}

// refuse notes a job that cannot be hashed. The one before it goes on, unless that is void.
func (a *allocator) refuse(cause error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.refusal = report.Printable("the last cannot be mined: " + cause.Error())
	a.wake()
}

func (a *allocator) wake() {
	close(a.changed)
	a.changed = make(chan struct{})
}

func (a *allocator) cursorFor(key jobKey) *cursor {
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

// take hands out the next range for a device that has loaded a setup, or else says why there is none.
func (a *allocator) take(loaded *setup, size device.Size) (jobRange, *drought) {
	a.mu.Lock()
	defer a.mu.Unlock()
	w := a.current
	switch {
	case w == nil || w.setup != loaded || w.job.Void():
		return jobRange{}, &drought{a.refusal, a.changed}
	case w.header == nil:
		return jobRange{}, &drought{cmp.Or(a.refusal, "the last has no nonces left"), a.changed}
	}
	count := uint64(device.NonceSpace) >> w.job.FixedBits()
	first := w.setup.Program.Info().Nonce(*w.header) &^ uint32(count-1)
	rest := device.Span{Header: *w.header, Target: w.job.Target(), First: first + uint32(w.nonces), Count: count - w.nonces}
	r, _ := rest.Take(size)
	r.MayDrop = true
	g := jobRange{Range: r, task: w.task, roll: w.roll}

	w.nonces += uint64(r.Count)
	if w.nonces == count {
		*w.cursor = cursor{roll: w.roll + 1}
		w.header = w.nextHeader()
		w.buildAhead()
		if w.header == nil && !w.job.Renew() {
			a.log.Warnf("Every nonce of this job has been tried, and the pool leaves nothing else to vary; waiting for a new job")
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
