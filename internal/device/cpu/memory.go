package cpu

import (
	"fmt"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/shirou/gopsutil/v4/mem"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
	"adit/internal/device"
)

// minLanes is how many nonces a thread takes at a time where each needs much memory.
const minLanes = 16

// spareMemory is what scratch or a dataset may take of the machine's memory, or of a container's. The system would promise more,
// and then kill the process. The rest is for other programs and for checking shares.
var spareMemory = func() (uint64, error) {
	machine, err := mem.VirtualMemory()
	if err != nil {
		return 0, fmt.Errorf("asking for free memory: %w", err)
	}
	free := machine.Available
	if limit, err := memlimit.FromCgroup(); err == nil {
		free = min(free, limit)
	}
	return free / 3 * 2, nil
}

// lookupGap suits a graph's scratch to the memory that the threads can have.
func (cc *codeCache) lookupGap(graph *ir.Func, spare uint64) int {
	gap := 1
	for _, m := range graph.Memories() {
		threads := uint64(cc.threads)
		all := device.ScratchBudget{Bytes: min(spare, threads*vector.MaxScratch), Least: minLanes, Most: threads * minLanes}
		one := device.ScratchBudget{Bytes: vector.MaxScratch, Least: minLanes, Most: minLanes}
		gap = max(gap, all.LookupGap(m), one.LookupGap(m))
	}
	return gap
}

// fitThreads leaves out the threads that there is no memory for, if each takes so many nonces at a time.
func (cc *codeCache) fitThreads(graph *ir.Func, nonces, spare uint64) error {
	for _, m := range graph.Memories() {
		needed := nonces * m.Bytes()
		if needed > spare {
			return fmt.Errorf("a thread needs %d MiB of memory, and %d MiB can be had", needed>>20, spare>>20)
		}
		cc.threads, cc.latency = int(min(uint64(cc.threads), spare/needed)), max(cc.latency, device.Latency(m))
	}
	cc.memory = max(cc.memory, graph.ScratchBytes())
	return nil
}
