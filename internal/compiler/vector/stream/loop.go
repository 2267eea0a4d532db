package stream

import (
	"cmp"
	"math/bits"
	"slices"
)

// callInstructions is about how many run before the code returns to Go, which cannot preempt it.
const callInstructions = 1 << 18

// A compiler makes the code for one number of streams.
type compiler struct {
	Encoder
	target  *Target
	frame   *frame
	streams int
	stride  int // between the streams' scratch
	emitted int // instructions, with those of a loop counted for each trip
}

func (c *compiler) emit(in Inst) {
	c.Emit(in)
	c.emitted++
}

// leave returns to Go, with the offset at which the code goes on.
func (c *compiler) leave(next int) {
	c.Emit(Inst{Op: OpMove, Size: 8, Dst: inFrame(resumeAt), A: number(next)})
	c.Return()
}

func (a *allocator) compileLoop(r *routine) {
	body, counter := a.newAllocator(r, a), inFrame(a.frame.variable(r.counter.in(0)))
	a.emit(Inst{Op: OpMove, Size: 8, Dst: counter, A: number(0)})
	entry := len(a.Code())
	var variables []step
	if !slices.ContainsFunc(r.nodes, func(n *node) bool { return n.op == opLoop }) {
		variables = slices.Concat(body.settle(&body.generals), body.settle(&body.vectors))
	}

	top, before := len(a.Code()), a.emitted
	body.compileSteps()
	perTrip := max(a.emitted-before, 1)
	every := 1 << bits.Len(uint(callInstructions/perTrip/2))
	a.Repeat(counter, every, r.trips, top)
	a.emitted = before + min(perTrip*r.trips, callInstructions)

	for _, v := range variables {
		a.move(v.node, inFrame(a.frame.variable(v)), inRegister(body.resident[v]))
	}
	if every < r.trips {
		a.IfBelow(counter, r.trips, func() { a.leave(entry) })
	}
}

// settle loads what an innermost loop keeps in a bank from trip to trip, and returns the variables among that. They
// come first, as far as the body leaves room, and then the values from outside that it reads most.
func (a *allocator) settle(b *bank) (variables []step) {
	const operands = 3 // the most registers of a kind that a step reads
	var state, outer []*value
	for _, n := range slices.Concat(a.routine.variables, a.routine.outer) {
		_, isNumber := n.number()
		for stream := range a.streams {
			switch s := n.in(stream); {
			case a.bankOf(n) != b || s.stream != stream || isNumber:
			case n.routine == a.routine:
				state = append(state, a.value(s))
			default:
				outer = append(outer, a.value(s))
			}
		}
	}
	// What the streams share is read once a trip, and is on no stream's critical path.
	slices.SortStableFunc(state, func(x, y *value) int { return cmp.Compare(bit(x.shared), bit(y.shared)) })
	slices.SortStableFunc(outer, func(x, y *value) int { return cmp.Compare(len(y.uses), len(x.uses)) })
	room := len(b.holders) - a.peak(b) + len(state)
	for i, v := range slices.Concat(state, outer) {
		if i >= min(room, len(b.holders)-operands) {
			break
		}
		r := Register(i)
		a.move(v.node, inRegister(r), v.operand())
		if i >= len(state) || len(v.uses) > 0 {
			a.hold(v, r)
		}
		b.fixed[r] = i >= len(state)
		if i < len(state) {
			a.resident[v.step], v.home, variables = r, 0, append(variables, v.step)
		}
	}
	for at, s := range a.steps {
		if s.op != opAssign || a.bankOf(s.node) != b {
			continue
		}
		if r, ok := a.resident[s.variable.in(s.stream)]; ok {
			a.value(s.a.in(s.stream)).hint, b.wantedAt[r] = r, at
		}
	}
	return variables
}

// peak is the most registers of a bank that the body would need if all its variables had one.
func (a *allocator) peak(b *bank) int {
	changes := make([]int, len(a.steps)+1)
	live := func(v *value, from int) {
		if len(v.uses) > 0 && a.bankOf(v.node) == b {
			changes[from]++
			changes[v.uses[len(v.uses)-1]]--
		}
	}
	for at, s := range a.steps {
		if s.op != opAssign {
			live(a.value(s), at)
		} else if a.bankOf(s.node) == b {
			live(a.value(s.variable.in(s.stream)), 0)
			changes[at]++
		}
	}
	peak, count := 0, 0
	for _, change := range changes {
		count += change
		peak = max(peak, count)
	}
	return peak + bit(b == &a.generals) // for a part of an address that is loaded from the frame
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
