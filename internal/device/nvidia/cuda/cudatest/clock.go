package cudatest

import (
	"maps"
	"slices"
)

// A Cost is how long an instruction keeps a pipe busy for one warp.
type Cost struct {
	Pipe   string
	Cycles uint64
}

// geForceCosts follows the table of throughputs in the CUDA C++ Programming Guide, for compute capability 8.6.
func geForceCosts() map[string]Cost {
	return map[string]Cost{
		"lop3.b32": {"ALU", 2}, "mad.lo.u32": {"FMA", 2}, "dp4a.u32.u32": {"FMA", 2}, "mul.rz.f32": {"FMA", 1},
		"mul.rz.f64": {"FP64", 64}, "ld.shared.u32": {"LSU", 4},
	}
}

// A clock runs as if the pipes worked side by side, and nothing else took any time.
type clock struct {
	costs map[string]Cost
	busy  map[string]uint64 // by pipe, since the clock was last read
	now   uint64
}

func (w *warp) keepTime(in *instruction) {
	c, register := w.clock, w.slots["%clock"]
	c.busy[c.costs[in.name].Pipe] += c.costs[in.name].Cycles
	if slices.Contains(in.operands, register) {
		c.now += slices.Max(slices.Collect(maps.Values(c.busy)))
		clear(c.busy)
		w.values[register] = [lanes]uint64(slices.Repeat([]uint64{c.now}, lanes))
	}
}
