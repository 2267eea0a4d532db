package x86

import (
	"math"
	"slices"

	"adit/internal/compiler/x86/asm"
)

// Registers are given out in one walk over a block, whose whole future is known. When none is free, the value that
// is needed last gives its own up (Belady's rule), and is stored only if memory does not have it yet. An argument
// that is in memory is read there by its instruction, unless it will be needed several times soon.

// A step is an instruction on real registers, whose operand in memory has no address yet.
type step struct {
	asm.Inst
	place place
}

type allocator struct {
	*block
	evex   bool
	steps  []step
	spills int32

	uses       [][]int32 // where each value is still to be read
	register   []int8    // of each value, or noRegister
	wish       []int8    // the register that a value should leave the block in, or noRegister
	home       []place   // where memory has each value
	holder     []int32   // of each register, or vacant
	locked     uint32    // the registers of the instruction in hand
	freeSpills []int32
}

const (
	noRegister = -1
	vacant     = -1
	never      = math.MaxInt32 / 2
)

// allocate returns the block's steps, and how many spill slots they use. A loop's state has the first registers.
func allocate(b *block, registers int, evex bool) (steps []step, spills int) {
	n := len(b.values)
	a := &allocator{
		block: b, evex: evex, steps: make([]step, 0, n+n/2), uses: b.readers(), home: make([]place, n),
		register: slices.Repeat([]int8{noRegister}, n), wish: slices.Repeat([]int8{noRegister}, n),
		holder: slices.Repeat([]int32{vacant}, registers),
	}
	for at, v := range b.values {
		if v.op == asm.None {
			a.home[at] = v.place
		}
	}
	for r, v := range b.leaving {
		a.wish[v] = int8(r)
	}
	for r, v := range b.entering {
		a.hold(v, int8(r))
		a.release(v)
	}
	for at := range int32(n) {
		if b.values[at].op != asm.None {
			a.assign(at)
		}
	}
	a.restoreState()
	return a.steps, int(a.spills)
}

func (a *allocator) hold(v int32, r int8) { a.register[v], a.holder[r] = r, v }

// use is where a value is read after so many more reads.
func (a *allocator) use(v int32, skipped int) int32 {
	if skipped >= len(a.uses[v]) {
		return never
	}
	return a.uses[v][skipped]
}

// release frees what a value occupies, if it is dead.
func (a *allocator) release(v int32) {
	if len(a.uses[v]) > 0 {
		return
	}
	if r := a.register[v]; r != noRegister {
		a.register[v], a.holder[r] = noRegister, vacant
	}
	if a.home[v].area == areaSpills {
		a.freeSpills, a.home[v] = append(a.freeSpills, a.home[v].slot), place{}
	}
}

// victim is the register that costs least to take, and when its value is next needed.
func (a *allocator) victim(now int32) (best int8, needed int32) {
	farthest := int32(-1)
	for r, v := range slices.Backward(a.holder) {
		if a.locked>>r&1 != 0 {
			continue
		}
		if v == vacant {
			return int8(r), never
		}
		distance := a.use(v, 0) - now
		if a.home[v].area != nowhere {
			distance *= 2 // it leaves without a store
		}
		if distance > farthest {
			best, needed, farthest = int8(r), a.use(v, 0), distance
		}
	}
	return best, needed
}

func (a *allocator) evict(r int8) {
	v := a.holder[r]
	if v == vacant {
		return
	}
	if a.home[v].area == nowhere {
		if len(a.freeSpills) == 0 {
			a.freeSpills = append(a.freeSpills, a.spills)
			a.spills++
		}
		last := len(a.freeSpills) - 1
		a.home[v], a.freeSpills = place{area: areaSpills, slot: a.freeSpills[last]}, a.freeSpills[:last]
		a.steps = append(a.steps, storeStep(a.home[v], r))
	}
	a.register[v], a.holder[r] = noRegister, vacant
}

// take frees a register for v, and locks it.
func (a *allocator) take(v, now int32) int8 {
	r := a.wish[v]
	if r == noRegister || a.holder[r] != vacant || a.locked>>r&1 != 0 {
		r, _ = a.victim(now)
		a.evict(r)
	}
	a.locked |= 1 << r
	return r
}

func loadStep(r int8, from place) step {
	return step{asm.Inst{Op: asm.Move, Dst: uint8(r), InMemory: true}, from}
}

func storeStep(to place, r int8) step {
	return step{asm.Inst{Op: asm.Store, A: uint8(r), InMemory: true}, to}
}

// copyTo puts v in a register without moving it there.
func (a *allocator) copyTo(r int8, v int32) {
	if from := a.register[v]; from != noRegister {
		a.steps = append(a.steps, step{Inst: asm.Inst{Op: asm.Move, Dst: uint8(r), A: uint8(from)}})
	} else {
		a.steps = append(a.steps, loadStep(r, a.home[v]))
	}
}

func (a *allocator) load(v, now int32) uint8 {
	if a.register[v] == noRegister {
		r := a.take(v, now)
		a.copyTo(r, v)
		a.hold(v, r)
	}
	return uint8(a.register[v])
}

// worthLoading reports whether a value in memory will be read twice more before a register would be missed.
func (a *allocator) worthLoading(v, now int32) bool {
	const soon = 200
	if a.use(v, 2) >= now+soon {
		return false
	}
	_, missed := a.victim(now)
	return a.use(v, 2) < missed
}

// assign emits one instruction, with the loads and spills that it needs.
func (a *allocator) assign(now int32) {
	v := &a.values[now]
	info := v.op.Info()
	a.locked = 0
	for _, arg := range v.args {
		if r := a.register[arg]; r != noRegister {
			a.locked |= 1 << r
		}
	}
	var buffer [3]int32
	args := append(buffer[:0], v.args...)
	s := step{Inst: asm.Inst{Op: v.op, Imm: a.arrange(v, args)}}

	sources := args
	if info.Form == asm.Tied {
		sources = args[1:]
	}
	for i, arg := range sources {
		foldable := i == len(sources)-1 && info.Form != asm.Out && !info.Has(asm.MovesLane) && (a.evex || info.Form != asm.Shift)
		if foldable && a.register[arg] == noRegister && !a.worthLoading(arg, now) {
			s.InMemory, s.place = true, a.home[arg]
		} else if r := a.load(arg, now); i == 0 {
			s.A = r
		} else {
			s.B = r
		}
	}
	dst := int8(noRegister)
	if info.Form == asm.Tied {
		dst = a.overwrite(args[0], now)
	}
	for arg := range v.reads {
		a.uses[arg] = a.uses[arg][1:]
	}
	if v.place.area != nowhere {
		s.InMemory, s.place = true, v.place
	}
	if v.op == asm.Store {
		if a.home[args[0]].area == nowhere && v.place.area != areaCells {
			a.home[args[0]] = v.place
		}
	} else if dst == noRegister {
		dst = a.destination(args, now)
	}
	for _, arg := range args {
		a.release(arg)
	}
	if dst != noRegister {
		s.Dst = uint8(dst)
		a.hold(now, dst)
		a.release(now)
	}
	a.steps = append(a.steps, s)
}

// overwrite returns a register that holds v and that the instruction in hand may change.
func (a *allocator) overwrite(v, now int32) int8 {
	if r := a.register[v]; r != noRegister {
		if len(a.uses[v]) == 1 {
			return r
		}
		// If a copy would push out something that is needed sooner, v itself may as well go.
		if _, missed := a.victim(now); a.use(v, 1) > missed {
			a.evict(r)
			return r
		}
	}
	r := a.take(now, now)
	a.copyTo(r, v)
	return r
}

// destination picks the register for a result, which may be an argument's.
func (a *allocator) destination(args []int32, now int32) int8 {
	dying := int8(noRegister)
	for _, arg := range args {
		if r := a.register[arg]; r != noRegister && len(a.uses[arg]) == 0 && (dying == noRegister || r == a.wish[now]) {
			dying = r
		}
	}
	a.locked = 0
	if wish := a.wish[now]; dying == noRegister || wish != noRegister && a.holder[wish] == vacant {
		return a.take(now, now)
	}
	return dying
}
