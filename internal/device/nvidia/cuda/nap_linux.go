package cuda

import (
	"time"

	"golang.org/x/sys/unix"
)

// nap blocks this thread, whereas time.Sleep would wake several of the Go scheduler's.
func nap(d time.Duration) {
	span := unix.NsecToTimespec(d.Nanoseconds())
	_ = unix.Nanosleep(&span, nil) // a signal only ends it early
}
