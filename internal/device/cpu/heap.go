package cpu

import (
	"runtime"
	"runtime/debug"
	"sync"
)

// compileRoom is how far the heap may grow while an algorithm compiles. The largest, Tiger without VBMI, has 35 MiB
// live and makes garbage so fast that the collector, left to itself, would let the process reach 130 MiB.
const compileRoom = 48 << 20

// heapLimit makes loads take turns, as the limit is the whole process's.
var heapLimit sync.Mutex

// limitHeap lowers the collector's soft limit until restore is called.
func limitHeap() (restore func()) {
	heapLimit.Lock()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	before := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(before, int64(stats.Sys-stats.HeapReleased)+compileRoom))
	return func() {
		debug.SetMemoryLimit(before)
		heapLimit.Unlock()
	}
}
