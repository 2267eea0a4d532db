package ptx

import "adit/internal/compiler/ir"

const (
	// smallKernel is the size of the innermost instruction cache, in instructions.
	smallKernel = 2000
	// shortestPhase is the fewest slots of lookups or arithmetic that are worth overlapping with the other kind.
	shortestPhase = 1500
)

// A barrierPlan says where the warps of a block synchronize.
//
// Warps that drift apart in a long kernel each fetch their own instructions, which costs up to a quarter of the speed, so
// they synchronize once per nonce. If the kernel has lookup phases and arithmetic phases, they synchronize at each change
// of phase instead, and half of the block runs one phase behind. Then shared memory and the ALU are both busy.
type barrierPlan struct {
	barriers  []ir.Value // a barrier goes before each of these nodes
	staggered bool
}

// A phase is the nodes from start up to end.
type phase struct{ start, end int }

func (t Target) planBarriers(usages []usage) (plan barrierPlan) {
	switch t.Tuning.Barriers {
	case NoBarriers:
		return barrierPlan{}
	case OneBarrier:
		return barrierPlan{barriers: []ir.Value{0}}
	}
	phases := lookupPhases(usages)
	for i, p := range phases {
		// The kernel is a loop, so the last phase is followed by the first.
		next, between := phases[(i+1)%len(phases)].start, usage{}
		for v := p.end; v%len(usages) != next; v++ {
			between.add(usages[v%len(usages)])
		}
		if between.slots() >= shortestPhase {
			plan.barriers = append(plan.barriers, ir.Value(p.end), ir.Value(next))
		}
	}
	plan.staggered = len(plan.barriers) > 0
	// Before sm_70, all the warps of a block must wait at the same barrier, so they cannot be staggered.
	if plan.staggered && t.SM < 70 || !plan.staggered && total(usages).size() > smallKernel {
		return barrierPlan{barriers: []ir.Value{0}}
	}
	return plan
}

// lookupPhases finds the ranges of nodes that shared memory bounds. It tracks the lead of lookup slots over ALU slots. A
// phase ends at the peak of that lead, once the lead has fallen to zero or by shortestPhase.
func lookupPhases(usages []usage) (phases []phase) {
	var current phase
	var lead, peak int
	for v := 0; v <= len(usages); v++ {
		if v < len(usages) {
			lead += usages[v].lookups - usages[v].alu
			if lead > peak {
				peak, current.end = lead, v+1
			}
		}
		if v == len(usages) || lead <= 0 || lead < peak-shortestPhase {
			if peak >= shortestPhase {
				phases = append(phases, current)
			}
			current.start, lead, peak = v+1, 0, 0
		}
	}
	return phases
}

// barrier is not the aligned form, bar.sync, since the two halves of a block may reach it at different places.
func (kw *kernelWriter) barrier() { kw.Do("barrier.sync", "1", Number(kw.kernel.Threads)) }

// barrierUnless writes an extra barrier for one half of the block, to start or to end the stagger.
func (kw *kernelWriter) barrierUnless(thread Operand, comparison string) {
	skip := kw.Label()
	// Without .uni, ptxas assumes divergence and gives up uniform registers for the whole kernel: 5% of x11.
	half := kw.kernel.Threads / 2 / ir.WarpLanes * ir.WarpLanes
	kw.DoIf(thread, comparison, Number(half), "bra.uni", skip)
	kw.barrier()
	kw.Mark(skip)
}
