package ptx

import (
	"slices"

	"adit/internal/compiler/ir"
)

// A usage is the resources that some code takes per nonce. Time is counted in slots: one instruction of one thread on an
// integer pipe.
type usage struct {
	alu, multiplier int // slots
	lookups         int // slots of shared memory
	issued          int // instructions; two can be issued in a slot
	straight        int // size of the code outside loops, in instructions
	looped          int // and inside
}

func (l *usage) add(other usage) {
	l.alu, l.multiplier, l.lookups = l.alu+other.alu, l.multiplier+other.multiplier, l.lookups+other.lookups
	l.issued, l.straight, l.looped = l.issued+other.issued, l.straight+other.straight, l.looped+other.looped
}

// arithmetic is the time in slots without the lookups.
func (l usage) arithmetic() int { return max(l.alu, l.multiplier, l.issued/2) }

// slots is the time that the busiest unit takes.
func (l usage) slots() int { return max(l.arithmetic(), l.lookups) }

func (l usage) size() int { return l.straight + l.looped }

// usagesOf gives the usage of each node of a lowered graph.
func (t Target) usagesOf(f *ir.Func) []usage {
	usages := make([]usage, len(f.Nodes))
	// The costliest offloads gain far less than their instruction count suggests, so they are left out here.
	for v, p := range t.balancePipes(f, offloadPolicy{maxCost: 2}) {
		switch n, l := &f.Nodes[v], &usages[v]; {
		case f.Uniform(ir.Value(v)):
		case n.Op == ir.OpLoop:
			body, trips := total(t.usagesOf(n.Body)), int(n.Imm)
			*l = usage{trips * body.alu, trips * body.multiplier, trips * body.lookups, trips * body.issued, 0, body.straight}
		case n.Op == ir.OpLookup:
			*l = usage{multiplier: p.multiplier, lookups: t.sharedSlots() * wordsIn(n.Type), issued: 1 + p.multiplier, straight: 1 + p.multiplier}
		default:
			*l = usage{alu: p.alu, multiplier: p.multiplier, issued: p.alu + p.multiplier, straight: p.alu + p.multiplier}
		}
	}
	return usages
}

// sharedSlots is the time that a word of shared memory takes.
func (s Speeds) sharedSlots() int {
	if s.SlowShared {
		return 4
	}
	return 2
}

func total(usages []usage) (sum usage) {
	for _, l := range usages {
		sum.add(l)
	}
	return sum
}

// liveWords estimates register pressure: the per-nonce words that are live through the busiest third of a graph, and
// through its busiest tenth. A shorter peak usually comes from the order of the nodes, and ptxas schedules it away.
func liveWords(f *ir.Func) (third, tenth int) {
	uses, live := f.Uses(), 0
	size := func(v ir.Value) int {
		if f.Uniform(v) || f.Nodes[v].Type.Size() < 4 {
			return 0
		}
		return wordsIn(f.Nodes[v].Type)
	}
	var history []int
	for v, n := range f.Nodes {
		for _, a := range n.Args {
			uses[a]--
			if uses[a] == 0 {
				live -= size(a)
			}
		}
		if uses[v] > 0 && !f.Uniform(ir.Value(v)) {
			live += size(ir.Value(v))
			history = append(history, live)
		}
	}
	slices.Sort(history)
	return history[len(history)*2/3], history[len(history)*9/10]
}

// liveInLoops is the most words that are live through the busiest third of any loop's body.
func liveInLoops(f *ir.Func) (most int) {
	for _, body := range f.WithBodies()[1:] {
		live, _ := liveWords(body)
		most = max(most, live)
	}
	return most
}
