package cudatest

import (
	"math"
	"math/bits"
	"slices"

	"adit/internal/device/nvidia/cuda"
)

const (
	lanes = 32
	// sharedBase is where dynamic shared memory starts on recent cards, so that forgetting it shows.
	sharedBase = 1024
	finished   = math.MaxInt
	unwritten  = 0xdeadbeef
)

// A grid is one launch. Its blocks run one after another, and so do a block's warps between barriers.
type grid struct {
	*module
	function  cuda.Function
	blocks    int
	parameter []byte
	global    *memory
	shared    []uint32
	traffic   *Traffic
	clock     *clock // nil unless the kernel reads it
}

type warp struct {
	*grid
	values [][lanes]uint64
	next   [lanes]int // each lane's instruction
	carry  [lanes]uint64
	absent uint32 // the lanes that a block's last warp lacks
}

func (g *grid) run() {
	warps := make([]*warp, (g.function.Threads+lanes-1)/lanes)
	for i := range warps {
		warps[i] = &warp{grid: g, values: make([][lanes]uint64, len(g.slots))}
	}
	for block := range g.blocks {
		g.shared = slices.Repeat([]uint32{unwritten}, g.function.SharedBytes/4)
		for i, w := range warps {
			w.reset(block, i)
		}
		for waiting := true; waiting; {
			var reached []*instruction
			for _, w := range warps {
				if barrier := w.runToBarrier(); barrier != nil {
					reached = append(reached, barrier)
				}
			}
			g.checkAligned(reached)
			waiting = len(reached) > 0
		}
	}
}

func (in *instruction) isBarrier() bool { return in.name == "bar.sync" || in.name == "barrier.sync" }

// checkAligned faults if warps meet at different barriers, unless all are barrier.sync on sm_70 or later.
func (g *grid) checkAligned(reached []*instruction) {
	aligned := g.target < 70 || slices.ContainsFunc(reached, func(in *instruction) bool { return in.name == "bar.sync" })
	if aligned && len(slices.Compact(reached)) > 1 {
		panic("the warps of a block are at different aligned barriers")
	}
}

func (w *warp) reset(block, index int) {
	w.next, w.absent = [lanes]int{}, 0
	for lane := w.function.Threads - lanes*index; lane < lanes; lane++ {
		w.next[lane], w.absent = finished, w.absent|1<<lane
	}
	for slot, value := range w.initial {
		values := &w.values[slot]
		for lane := range values {
			values[lane] = value
		}
	}
	for name, symbol := range map[string]struct{ first, step int }{
		"%tid.x": {lanes * index, 1}, "%laneid": {0, 1}, "%ctaid.x": {block, 0}, "%nctaid.x": {w.blocks, 0},
		"tables": {sharedBase, 0}, "constants": {}, "arguments": {},
	} {
		if slot, used := w.slots[name]; used {
			for lane := range lanes {
				w.values[slot][lane] = uint64(symbol.first + lane*symbol.step)
			}
		}
	}
}

// runToBarrier returns the barrier that the warp stopped at, if any. The lanes that are furthest behind always go first,
// so that they reconverge after a branch.
func (w *warp) runToBarrier() *instruction {
	for {
		at := slices.Min(w.next[:])
		if at == finished {
			return nil
		}
		var active uint32
		for lane, next := range w.next {
			if next == at {
				active |= 1 << lane
			}
		}
		for w.execute(&w.code[at], active) {
			at++
		}
		in := &w.code[at]
		for rest := active; rest != 0; rest &= rest - 1 {
			lane := bits.TrailingZeros32(rest)
			switch {
			case in.name == "ret":
				w.next[lane] = finished
			case in.name == "bra" && (in.guard < 0 || w.values[in.guard][lane] != 0):
				w.next[lane] = w.labels[in.label]
			default:
				w.next[lane] = at + 1
			}
		}
		if present := w.next[:lanes-bits.OnesCount32(w.absent)]; in.uniform && slices.Min(present) != slices.Max(present) {
			panic("a uniform branch splits a warp")
		}
		if in.isBarrier() {
			return in
		}
	}
}
