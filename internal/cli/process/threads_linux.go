package process

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// SetAffinity keeps the process on the processors whose bits are set.
func SetAffinity(mask uint64) error {
	var set unix.CPUSet
	for processor := range 64 {
		if mask>>processor&1 == 1 {
			set.Set(processor)
		}
	}
	return eachThread(func(id int) error { return unix.SchedSetaffinity(id, &set) })
}

// eachThread is needed because Linux keeps priority and affinity by thread. A new thread inherits them from its
// creator, so the scan repeats until it finds no new thread.
func eachThread(change func(id int) error) error {
	done := map[int]bool{}
	for before := -1; len(done) > before; {
		before = len(done)
		threads, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return err
		}
		for _, thread := range threads {
			if id, err := strconv.Atoi(thread.Name()); err == nil && !done[id] {
				done[id] = true
				if err := change(id); err != nil && !errors.Is(err, unix.ESRCH) {
					return err
				}
			}
		}
	}
	return nil
}
