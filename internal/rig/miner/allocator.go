package miner

import (
	"sync"

	"adit/internal/algo"
	"adit/internal/device"
	"adit/internal/report"
)

// rememberedJobs is how many jobs back a repeated one is recognized.
const rememberedJobs = 4096

// allocator shares the newest job's nonces out to the devices, each nonce once.
type allocator struct {
	log report.Log

	mu      sync.Mutex
	current *work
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

// work is a job that is being handed out.
type work struct {
	*cursor
	job        Job
	serial     uint64
	form       *algo.Algorithm // of the job's algorithm, for its headers
	header     []byte          // number roll; nil when the job has run out
	nextHeader func() []byte   // number roll+1, which is being built in the background
}

// A grant is a range, with where it came from.
type grant struct {
	device.Range
	job    Job
	serial uint64 // of the job, in the order of offers
	form   *algo.Algorithm
	roll   uint64
}

func newAllocator(log report.Log) *allocator {
	return &allocator{log: log, changed: make(chan struct{}), cursors: map[string]*cursor{}}
}

// offer takes a job with its header number 0.
func (a *allocator) offer(job Job, serial uint64, form *algo.Algorithm, first []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	w := &work{cursor: a.cursorFor(string(first)), job: job, serial: serial, form: form, header: first}
	if w.roll > 0 {
		w.header = job.Header(w.roll)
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

// take grants the next range. If there is none it returns instead a channel that is closed when there may be.
func (a *allocator) take(size device.Size) (grant, <-chan struct{}) {
	a.mu.Lock()
	defer a.mu.Unlock()
	w := a.current
	if w == nil || w.header == nil || w.job.Void() {
		return grant{}, a.changed
	}
	first, count := w.form.Nonces(w.header)
	rest := device.Span{Header: w.header, Dataset: w.job.Algorithm().Dataset(), Target: w.job.Target(), First: first + uint32(w.nonces), Count: count - w.nonces}
	r, _ := rest.Take(size)
	r.MayDrop = true
	g := grant{r, w.job, w.serial, w.form, w.roll}

	if w.nonces += uint64(r.Count); w.nonces == count {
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
func (w *work) buildAhead() {
	roll := w.roll + 1
	w.nextHeader = sync.OnceValue(func() []byte { return w.job.Header(roll) })
	go w.nextHeader()
}
