package cuda

import (
	"time"

	"golang.org/x/sys/unix"
)

// nap keeps the thread, where time.Sleep would wake several of the scheduler's.
func nap(d time.Duration) {
	span := unix.NsecToTimespec(d.Nanoseconds())
	_ = unix.Nanosleep(&span, nil) // a signal only ends it early
}
