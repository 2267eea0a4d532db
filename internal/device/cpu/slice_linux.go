package cpu

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// hashingSlice is longer than Linux's default time slice, of up to 3 ms.
const hashingSlice = 20 * time.Millisecond

// lengthenSlice lets any thread that wakes, such as one that feeds a GPU, preempt this goroutine at once: since Linux 6.12
// the shorter slice goes first. Unlike a low priority it keeps the thread's share, so the garbage collector never waits long for it.
func lengthenSlice() (restore func()) {
	runtime.LockOSThread()
	setSlice(hashingSlice)
	return func() {
		setSlice(0) // the default
		runtime.UnlockOSThread()
	}
}

func setSlice(slice time.Duration) {
	if attributes, err := unix.SchedGetAttr(0, 0); err == nil {
		attributes.Runtime = uint64(slice)
		_ = unix.SchedSetAttr(0, attributes, 0) // a refusal only costs time
	}
}
