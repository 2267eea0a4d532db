package ptx

import (
	"slices"

	"adit/internal/compiler/ir"
)

// A load is what some code asks of a card for each nonce. Time is counted in slots: one instruction of one thread on
// an integer pipe.
type load struct {
	alu, multiplier int // slots
	lookups         int // slots of shared memory
	issued          int // instructions; two can be issued in a slot
	straight        int // size of the code outside loops, in instructions
	looped          int // and inside
}

func (l *load) add(other load) {
	l.alu, l.multiplier, l.lookups = l.alu+other.alu, l.multiplier+other.multiplier, l.lookups+other.lookups
	l.issued, l.straight, l.looped = l.issued+other.issued, l.straight+other.straight, l.looped+other.looped
}

// arithmetic is the slots that all but the lookups would take.
func (l load) arithmetic() int { return max(l.alu, l.multiplier, l.issued/2) }

// slots is the time that the busiest unit takes.
func (l load) slots() int { return max(l.arithmetic(), l.lookups) }

func (l load) size() int { return l.straight + l.looped }

// loadsOf gives the load of each node of a lowered graph.
func (t Target) loadsOf(f *ir.Func) []load {
	loads := make([]load, len(f.Nodes))
	// The dearest moves gain far less than their count of instructions says, so they are left out here.
	for v, p := range t.balancePipes(f, zeal{dearest: 2}) {
		switch n, l := &f.Nodes[v], &loads[v]; {
		case f.Uniform(ir.Value(v)):
		case n.Op == ir.OpLoop:
			body, trips := total(t.loadsOf(n.Body)), int(n.Imm)
			*l = load{trips * body.alu, trips * body.multiplier, trips * body.lookups, trips * body.issued, 0, body.straight}
		case n.Op == ir.OpLookup:
			// Shared memory delivers half as many words in a slot as a pipe computes.
			*l = load{multiplier: p.multiplier, lookups: 2 * wordsIn(n.Type), issued: 1 + p.multiplier, straight: 1 + p.multiplier}
		default:
			*l = load{alu: p.alu, multiplier: p.multiplier, issued: p.alu + p.multiplier, straight: p.alu + p.multiplier}
		}
	}
	return loads
}

func total(loads []load) (sum load) {
	for _, l := range loads {
		sum.add(l)
	}
	return sum
}

// liveWords is how many per-nonce words are live through the busiest third of a graph. A shorter peak is most often
// an accident of the nodes' order, which ptxas mends.
func liveWords(f *ir.Func) int {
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
			if uses[a]--; uses[a] == 0 {
				live -= size(a)
			}
		}
		if uses[v] > 0 && !f.Uniform(ir.Value(v)) {
			live += size(ir.Value(v))
			history = append(history, live)
		}
	}
	slices.Sort(history)
	return history[len(history)*2/3]
}
