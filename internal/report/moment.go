package report

import "time"

// A Moment is the longest that one write to a log, a terminal or a client may hold up the exit.
const Moment = time.Second

// Briefly runs something that may block for good. After a Moment it leaves that running, and returns false.
func Briefly(f func()) (finished bool) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	select {
	case <-done:
		return true
	case <-time.After(Moment):
		return false
	}
}
