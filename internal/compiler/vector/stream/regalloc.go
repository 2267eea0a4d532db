package stream

import (
	"math"
	"slices"
)

// Registers are allocated in one pass over a routine's steps. When none is free, the value whose next use is farthest
// is evicted. Nothing stays in a register across a loop that is inside the routine.

// A value is the result of a step.
type value struct {
	step
	uses     []int // the positions of the steps that have yet to read it
	register Register
	hint     Register // that of the variable which it is assigned to
	home     int32    // its offset in the frame, or 0
	spilled  bool     // home is a spill slot
}

func (v *value) nextUse() int {
	if len(v.uses) == 0 {
		return math.MaxInt
	}
	return v.uses[0]
}

// A bank is the registers of one kind.
type bank struct {
	holders  []*value
	fixed    []bool // it keeps what it has until the trip ends
	wantedAt []int  // the position at which a variable needs it back, if it is a variable's
}

// An allocator compiles one routine.
type allocator struct {
	*compiler
	routine           *routine
	parent            *allocator
	steps             []step
	values            map[step]*value
	generals, vectors bank
	resident          map[step]Register // variables that are in registers between trips
	locked            []*value          // the operands of the step in hand
}

func (c *compiler) newAllocator(r *routine, parent *allocator) *allocator {
	newBank := func(n int) bank {
		return bank{make([]*value, n), make([]bool, n), slices.Repeat([]int{math.MaxInt}, n)}
	}
	a := &allocator{
		compiler: c, routine: r, parent: parent, steps: r.interleave(c.streams), values: map[step]*value{},
		generals: newBank(c.target.Generals), vectors: newBank(c.target.Vectors), resident: map[step]Register{},
	}
	for at, s := range a.steps {
		for _, v := range a.sources(s) {
			v.uses = append(v.uses, at)
		}
	}
	return a
}

// sources lists the values that a step reads, once each.
func (a *allocator) sources(s step) (values []*value) {
	first, end := s.stream, s.stream+1
	if s.op == opLoop {
		end = a.streams
	}
	seen := map[step]bool{}
	for _, n := range s.reads() {
		for stream := first; stream < end && n.op != opLoop; stream++ {
			if !seen[n.in(stream)] {
				values, seen[n.in(stream)] = append(values, a.value(n.in(stream))), true
			}
		}
	}
	return values
}

func (a *allocator) value(s step) *value {
	if a.values[s] == nil {
		v := &value{step: s, register: NoRegister, hint: NoRegister}
		switch {
		case s.op == opBase:
			v.register = Base
		case s.op == opConstant:
			v.home = a.frame.constant([]byte(s.data)).Offset
		case s.routine != a.routine:
			v.home = a.parent.value(s).home
		case s.op == opVariable:
			v.home = a.frame.variable(s)
		case s.op == opResult:
			v.home = a.frame.variable(s.variable.in(s.stream))
		}
		a.values[s] = v
	}
	return a.values[s]
}

func (a *allocator) bankOf(n *node) *bank {
	if n.isVector() {
		return &a.vectors
	}
	return &a.generals
}

func (a *allocator) hold(v *value, r Register) { v.register, a.bankOf(v.node).holders[r] = r, v }

func (v *value) operand() Operand {
	if v.register != NoRegister {
		return inRegister(v.register)
	}
	return inFrame(v.home)
}

func (a *allocator) move(n *node, to, from Operand) {
	if to != from {
		a.emit(Inst{Op: OpMove, Size: n.slotSize(), Dst: to, A: from})
	}
}

func (a *allocator) evict(v *value) {
	if v == nil {
		return
	}
	if v.home == 0 {
		v.home, v.spilled = a.frame.spillSlot(v.slotSize()), true
		a.move(v.node, inFrame(v.home), v.operand())
	}
	a.bankOf(v.node).holders[v.register], v.register = nil, NoRegister
}

func (b *bank) isFree(r Register) bool { return r >= 0 && b.holders[r] == nil && !b.fixed[r] }

// free finds the register that stays free longest.
func (b *bank) free() Register {
	found := NoRegister
	for r := range Register(len(b.holders)) {
		if b.isFree(r) && (found == NoRegister || b.wantedAt[r] > b.wantedAt[found]) {
			found = r
		}
	}
	return found
}

// acquire frees a register of a node's kind.
func (a *allocator) acquire(n *node) Register {
	b := a.bankOf(n)
	if r := b.free(); r != NoRegister {
		return r
	}
	var victim *value
	for r, v := range b.holders {
		if !b.fixed[r] && !slices.Contains(a.locked, v) && (victim == nil || v.nextUse() > victim.nextUse()) {
			victim = v
		}
	}
	r := victim.register
	a.evict(victim)
	return r
}

// loaded is the register of an argument.
func (a *allocator) loaded(n *node, stream int) Register {
	if n == nil {
		return NoRegister
	}
	v := a.value(n.in(stream))
	if v.register == NoRegister {
		r := a.acquire(n)
		a.move(n, inRegister(r), v.operand())
		a.hold(v, r)
	}
	return v.register
}

// lastSource may be a number, or stay in memory unless it is read again and a register is free.
func (a *allocator) lastSource(s step, n *node) Operand {
	v := a.value(n.in(s.stream))
	if x, ok := n.number(); ok && s.takesNumber(x) {
		return number(int(x))
	}
	if len(v.uses) > 1 && a.bankOf(n).free() != NoRegister {
		a.loaded(n, s.stream)
	}
	return v.operand()
}

func (n *node) takesNumber(x uint64) bool {
	return !n.isVector() && n.op != OpMulHigh && n.op != OpMin && (n.size == 4 || int64(x) == int64(int32(x)))
}

func (a *allocator) memory(s step) Operand {
	at := s.address
	offset := int32(at.offset + s.stream*a.stride)
	if at.table != nil {
		offset = a.frame.constant([]byte(at.table.data)).Offset
	}
	return Operand{InMemory, a.loaded(at.base, s.stream), a.loaded(at.index, s.stream), offset}
}

// retire frees the registers and the slots of the sources that die, and returns the first one's register.
func (a *allocator) retire(sources []*value) (freed Register) {
	a.locked, freed = nil, NoRegister
	for i, v := range sources {
		v.uses = v.uses[1:]
		b := a.bankOf(v.node)
		if len(v.uses) > 0 || v.register != NoRegister && b.fixed[v.register] {
			continue
		}
		if i == 0 {
			freed = v.register
		}
		if v.register != NoRegister {
			b.holders[v.register], v.register = nil, NoRegister
		}
	}
	return freed
}

// freeSlots comes after a step's instruction, which may read them.
func (a *allocator) freeSlots(sources []*value) {
	for _, v := range sources {
		if len(v.uses) == 0 && v.spilled {
			a.frame.spare[v.slotSize()] = append(a.frame.spare[v.slotSize()], v.home)
		}
	}
}

func (a *allocator) compileSteps() {
	for _, s := range a.steps {
		sources := a.sources(s)
		a.locked = sources
		switch s.op {
		case opResult:
		case opLoop:
			for _, v := range slices.Concat(a.generals.holders, a.vectors.holders) {
				a.evict(v)
			}
			a.compileLoop(s.body)
			a.retire(sources)
		case opAssign:
			a.assign(s)
			a.retire(sources)
		case opStore:
			a.emit(Inst{Op: OpMove, Size: s.size, Dst: a.memory(s), A: inRegister(a.loaded(s.a, s.stream))})
			a.retire(sources)
		case OpPrefetch:
			a.emit(Inst{Op: OpPrefetch, A: a.memory(s)})
			a.retire(sources)
		default:
			a.compute(s, sources)
		}
		a.freeSlots(sources)
	}
}

func (a *allocator) compute(s step, sources []*value) {
	in := Inst{Op: s.op, Size: s.size, Element: s.element, Imm: s.imm}
	for _, pick := range []byte(s.data) {
		in.Picks = append(in.Picks, Pick(pick))
	}
	first, second := s.a, s.b
	if second != nil && s.op.commutes() && a.rank(first.in(s.stream)) < a.rank(second.in(s.stream)) {
		first, second = second, first
		slices.Reverse(sources)
	}
	if s.c != nil {
		in.C = inRegister(a.loaded(s.c, s.stream))
	}
	if first != nil && (second != nil || s.address != nil) {
		in.A = inRegister(a.loaded(first, s.stream))
	}
	switch {
	case s.op == opLoad:
		in.Op, in.A = OpMove, a.memory(s)
	case s.address != nil:
		in.B = a.memory(s)
	case second != nil:
		in.B = a.lastSource(s, second)
	case s.op == OpMove:
		in.A = a.value(first.in(s.stream)).operand()
	default:
		in.A = a.lastSource(s, first)
	}
	v, b, freed := a.value(s), a.bankOf(s.node), a.retire(sources)
	r := v.hint
	if !b.isFree(r) && freed >= 0 && sources[0].isVector() == s.isVector() && b.wantedAt[freed] >= slices.Max(v.uses) {
		r = freed
	}
	if !b.isFree(r) {
		r = a.acquire(s.node)
	}
	a.hold(v, r)
	in.Dst = inRegister(r)
	a.emit(in)
}

// rank says how well a value suits the first source, which a target may have to overwrite.
func (a *allocator) rank(s step) int {
	switch v := a.value(s); {
	case s.op == opConstant:
		return 0
	case v.register == NoRegister:
		return 1
	case len(v.uses) > 1:
		return 2
	default:
		return 3
	}
}

func (a *allocator) assign(s step) {
	variable, v := s.variable.in(s.stream), a.value(s.a.in(s.stream))
	r, resident := a.resident[variable]
	if !resident {
		a.move(s.node, inFrame(a.frame.variable(variable)), inRegister(a.loaded(s.a, s.stream)))
		return
	}
	b := a.bankOf(s.node)
	if other := b.holders[r]; other != v && other != nil {
		if spare := b.free(); spare != NoRegister {
			a.move(other.node, inRegister(spare), other.operand())
			b.holders[r] = nil
			a.hold(other, spare)
		} else {
			a.evict(other)
		}
	}
	a.move(s.node, inRegister(r), v.operand())
	b.fixed[r] = true
}
