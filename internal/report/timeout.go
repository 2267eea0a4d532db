package report

import "time"

// WriteTimeout is the longest that one write to a log, a terminal or a client may hold up the exit.
const WriteTimeout = time.Second

// WithinTimeout runs a write that may block for ever. After WriteTimeout it leaves that running, and returns false.
func WithinTimeout(f func()) (finished bool) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	select {
	case <-done:
		return true
	case <-time.After(WriteTimeout):
		return false
	}
}
