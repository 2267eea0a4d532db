package ptx

import "adit/internal/compiler/ir"

const (
	// smallKernel is the most instructions that run at full speed from the cache nearest to the warps.
	smallKernel = 2000
	// shortestPhase is the fewest slots of one kind of work that are worth running beside the other kind.
	shortestPhase = 1500
)

// A rhythm says where the warps of a block wait for each other.
//
// Warps that drift apart in a long kernel each fetch their own instructions, which costs up to a quarter of the speed,
// so they meet once for each nonce. If the kernel has phases of lookups and phases of arithmetic, they meet at each
// change of phase instead, and half of the block runs one phase behind the other: then both units are always busy.
type rhythm struct {
	barriers  []ir.Value // the nodes that a barrier stands before
	staggered bool
}

// A phase is the nodes from start up to end.
type phase struct{ start, end int }

func rhythmOf(loads []load) (r rhythm) {
	phases := lookupPhases(loads)
	for i, p := range phases {
		// The kernel is a loop, so the last phase is followed by the first.
		next, between := phases[(i+1)%len(phases)].start, load{}
		for v := p.end; v%len(loads) != next; v++ {
			between.add(loads[v%len(loads)])
		}
		if between.slots() >= shortestPhase {
			r.barriers = append(r.barriers, ir.Value(p.end), ir.Value(next))
		}
	}
	if r.staggered = len(r.barriers) > 0; !r.staggered && total(loads).size() > smallKernel {
		r.barriers = []ir.Value{0}
	}
	return r
}

// lookupPhases finds the stretches in which the integer pipes wait long for shared memory. A stretch ends where its
// lookups have their greatest lead, once arithmetic has won back all of that lead or a phase's worth.
func lookupPhases(loads []load) (phases []phase) {
	var current phase
	var lead, greatest int
	for v := 0; v <= len(loads); v++ {
		if v < len(loads) {
			if lead += loads[v].lookups - loads[v].alu; lead > greatest {
				greatest, current.end = lead, v+1
			}
		}
		if v == len(loads) || lead <= 0 || lead < greatest-shortestPhase {
			if greatest >= shortestPhase {
				phases = append(phases, current)
			}
			current.start, lead, greatest = v+1, 0, 0
		}
	}
	return phases
}

// on gives up staggering where it is undefined: before sm_70, all the warps of a block must be at the same barrier.
func (r rhythm) on(t Target) rhythm {
	if r.staggered && t.SM < 70 {
		return rhythm{barriers: []ir.Value{0}}
	}
	return r
}

// barrier is not the aligned form, bar.sync, since the two halves of a block may reach it at different places.
func (f *frame) barrier() { f.do("barrier.sync", "1", number(f.kernel.Threads)) }

// barrierUnless is an extra barrier for one half of the block, which puts it behind the other or lets that catch up.
func (f *frame) barrierUnless(thread operand, comparison string) {
	skip := f.label()
	// Unless it is told that no warp splits here, ptxas gives up uniform registers for the whole kernel: 5% of x11.
	half := f.kernel.Threads / 2 / ir.WarpLanes * ir.WarpLanes
	f.do("@"+string(f.into(f.predicate(), "setp."+comparison+".u32", thread, number(half)))+" bra.uni", skip)
	f.barrier()
	f.mark(skip)
}
