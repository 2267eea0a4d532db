package report

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"
)

const (
	// A queue holds so many bytes, which is some 30,000 ordinary lines. Each line costs its text and a record.
	queueBytes, recordBytes = 16 << 20, 400

	// A sink that keeps failing and recovering is reported no more often than this.
	warningInterval = time.Hour
)

// Queues keeps slow or broken sinks from blocking the code that logs. Each sink has a bounded queue and a goroutine of its own.
// The zero value is ready, and safe for concurrent use.
type Queues struct {
	mu  sync.Mutex
	all []*queue
}

// Add returns a handler that never waits for the sink. A full queue drops its oldest lines. The other sinks are told,
// under this name, when the sink begins to lose lines, and the sink is told how many once it takes lines again.
func (qs *Queues) Add(name string, sink slog.Handler) slog.Handler {
	q := &queue{name: name, sink: sink, siblings: qs}
	qs.mu.Lock()
	defer qs.mu.Unlock()
	qs.all = append(qs.all, q)
	return queued{q, sink}
}

func (qs *Queues) list() []*queue {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	return slices.Clone(qs.all)
}

// Flush waits until the lines so far are written. It gives up on a sink whose write has lasted WriteTimeout, and on a slow
// one after three times that.
func (qs *Queues) Flush() { qs.flush(time.Now().Add(3 * WriteTimeout)) }

// Close flushes, and tells the other sinks how many lines each one is leaving unwritten.
func (qs *Queues) Close() {
	qs.Flush()
	unwritten := map[*queue]int{} // counted first, since the warnings are lines too
	for _, q := range qs.list() {
		unwritten[q] = q.unwritten()
	}
	for _, q := range qs.list() {
		if unwritten[q] > 0 {
			q.others().Warnf("%s lost %s of the log", q.name, Count(unwritten[q], "line"))
		}
	}
	qs.flush(time.Now().Add(WriteTimeout))
}

func (qs *Queues) flush(deadline time.Time) {
	for slices.ContainsFunc(qs.list(), (*queue).isDraining) && time.Now().Before(deadline) {
		time.Sleep(time.Millisecond)
	}
}

// queued is a sink, with the fields that it has been given, behind its queue.
type queued struct {
	*queue
	handler slog.Handler
}

func (h queued) Enabled(ctx context.Context, l slog.Level) bool { return h.handler.Enabled(ctx, l) }
func (h queued) WithAttrs(a []slog.Attr) slog.Handler           { return queued{h.queue, h.handler.WithAttrs(a)} }
func (h queued) WithGroup(name string) slog.Handler {
	return queued{h.queue, h.handler.WithGroup(name)}
}

func (h queued) Handle(_ context.Context, r slog.Record) error {
	if overflowed := h.push(entry{h.handler, r.Clone()}); overflowed {
		h.fail(0, "it takes them too slowly, or not at all") // push has counted them
	}
	return nil
}

type entry struct {
	handler slog.Handler
	record  slog.Record
}

func (e entry) size() int { return recordBytes + len(e.record.Message) }

type queue struct {
	name     string
	sink     slog.Handler
	siblings *Queues

	mu       sync.Mutex
	entries  []entry
	bytes    int
	writing  time.Time // when the write under way began; zero if the goroutine is not running
	lost     int       // lines that the sink has not been told of
	failing  bool
	warnedAt time.Time
}

func (q *queue) push(e entry) (overflowed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.entries) > 0 && q.bytes+e.size() > queueBytes {
		q.removeFirst()
		q.lost++
		overflowed = true
	}
	q.entries, q.bytes = append(q.entries, e), q.bytes+e.size()
	if q.writing.IsZero() {
		q.writing = time.Now()
		go q.drain()
	}
	return overflowed
}

func (q *queue) removeFirst() entry {
	e := q.entries[0]
	q.entries[0] = entry{}
	q.entries, q.bytes = q.entries[1:], q.bytes-e.size()
	return e
}

// next returns the oldest entry, and how many were lost just before it.
func (q *queue) next() (e entry, lost int, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.entries) == 0 {
		q.writing, q.failing = time.Time{}, q.failing && q.lost > 0
		return entry{}, 0, false
	}
	lost, q.lost, q.writing = q.lost, 0, time.Now()
	return q.removeFirst(), lost, true
}

func (q *queue) drain() {
	for {
		e, lost, ok := q.next()
		if !ok {
			return
		}
		q.write(e, lost)
	}
}

// write passes an entry to the sink, after a notice of the lines that were lost before it.
func (q *queue) write(e entry, lost int) {
	ctx := context.Background()
	if lost > 0 {
		notice := slog.NewRecord(e.record.Time, slog.LevelWarn, "Lost "+Count(lost, "line")+" of the log here", 0)
		if err := q.sink.Handle(ctx, notice); err != nil {
			q.fail(lost+1, err.Error())
			return
		}
	}
	if err := e.handler.Handle(ctx, e.record); err != nil {
		q.fail(1, err.Error())
	}
}

// fail counts lost lines and tells the other sinks, once for each outage.
func (q *queue) fail(lost int, cause string) {
	q.mu.Lock()
	q.lost += lost
	warn := !q.failing && time.Since(q.warnedAt) >= warningInterval
	if warn {
		q.failing, q.warnedAt = true, time.Now()
	}
	q.mu.Unlock()
	if warn {
		q.others().Warnf("%s is losing lines of the log, and mining goes on: %s", q.name, cause)
	}
}

func (q *queue) others() Log {
	var handlers []slog.Handler
	for _, other := range q.siblings.list() {
		if other != q {
			handlers = append(handlers, queued{other, other.sink})
		}
	}
	return LogTo(handlers...)
}

func (q *queue) isDraining() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return !q.writing.IsZero() && time.Since(q.writing) < WriteTimeout
}

// unwritten is how many lines the sink has neither got nor been told of.
func (q *queue) unwritten() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.writing.IsZero() {
		return q.lost
	}
	return q.lost + len(q.entries) + 1
}
