package cpu

import (
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"
)

// threadsWithLongSlices reads the kernel's own account. Before Linux 6.12 that has no slices.
func threadsWithLongSlices() (count int, known bool) {
	tasks, _ := filepath.Glob("/proc/self/task/*")
	for _, task := range tasks {
		id, _ := strconv.Atoi(filepath.Base(task))
		if attributes, err := unix.SchedGetAttr(id, 0); err == nil && attributes.Runtime > 0 {
			known = true
			if attributes.Runtime == uint64(hashingSlice) {
				count++
			}
		}
	}
	return count, known
}

func TestOnlyAHashingThreadHasALongSliceAndItKeepsItsPriority(t *testing.T) {
	runtime.LockOSThread() // for good, so the thread and its priority end with the test
	if err := unix.Setpriority(unix.PRIO_PROCESS, 0, 19); err != nil {
		t.Fatal(err)
	}
	restore := lengthenSlice()
	during, known := threadsWithLongSlices()
	restore()
	if after, _ := threadsWithLongSlices(); known && during != 1 || after != 0 {
		t.Errorf("%d threads had a long slice, and %d kept it", during, after)
	}
	if priority, err := unix.Getpriority(unix.PRIO_PROCESS, 0); err != nil || priority != 20-19 {
		t.Errorf("nice is %d: %v", 20-priority, err)
	}
}
