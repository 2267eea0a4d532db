package x86

import (
	"math"
	"slices"

	"adit/internal/compiler/x86/asm"
)

// Registers are given out in one walk over a block, whose whole future is known. When none is free, the value that
// is needed last gives its own up (Belady's rule), and is stored only if memory does not have it yet. An argument
// that is in memory is read there by its instruction, unless it will be needed several times soon.

// A Inst is an instruction on real registers, whose operand in memory has no address yet.
type Inst struct {
	asm.Inst
	Loc Location
}

type allocator struct {
	*Block
	evex   bool
	code   []Inst
	spills int32

	uses       [][]int32  // where each value is still to be read
	register   []int8     // of each value, or noRegister
	hint       []int8     // the register that a value should leave the block in, or noRegister
	home       []Location // where memory has each value
	occupant   []int32    // of each register, or vacant
	locked     uint32     // the registers of the instruction in hand
	freeSpills []int32
}

const (
	noRegister = -1
	vacant     = -1
	never      = math.MaxInt32 / 2
)

// allocate returns the block's steps, and how many spill slots they use. A loop's state has the first registers.
func allocate(b *Block, registers int, evex bool) (code []Inst, spills int) {
	n := len(b.Values)
	a := &allocator{
		Block: b, evex: evex, code: make([]Inst, 0, n+n/2), uses: b.readers(), home: make([]Location, n),
		register: slices.Repeat([]int8{noRegister}, n), hint: slices.Repeat([]int8{noRegister}, n),
		occupant: slices.Repeat([]int32{vacant}, registers),
	}
	for at, v := range b.Values {
		if v.Op == asm.None {
			a.home[at] = v.Loc
		}
	}
	for r, v := range b.liveOut {
		a.hint[v] = int8(r)
	}
	for r, v := range b.liveIn {
		a.hold(v, int8(r))
		a.release(v)
	}
	for at := range int32(n) {
		if b.Values[at].Op != asm.None {
			a.assign(at)
		}
	}
	a.resolveLiveOut()
	return a.code, int(a.spills)
}

func (a *allocator) hold(v int32, r int8) { a.register[v], a.occupant[r] = r, v }

// nextUse is where a value is read after so many more reads.
func (a *allocator) nextUse(v int32, skipped int) int32 {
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
		a.register[v], a.occupant[r] = noRegister, vacant
	}
	if a.home[v].Area == AreaSpills {
		a.freeSpills, a.home[v] = append(a.freeSpills, a.home[v].Slot), Location{}
	}
}

// victim is the register that costs least to take, and when its value is next needed.
func (a *allocator) victim(now int32) (best int8, needed int32) {
	farthest := int32(-1)
	for r, v := range slices.Backward(a.occupant) {
		if a.locked>>r&1 != 0 {
			continue
		}
		if v == vacant {
			return int8(r), never
		}
		distance := a.nextUse(v, 0) - now
		if a.home[v].Area != AreaNone {
			distance *= 2 // it leaves without a store
		}
		if distance > farthest {
			best, needed, farthest = int8(r), a.nextUse(v, 0), distance
		}
	}
	return best, needed
}

func (a *allocator) evict(r int8) {
	v := a.occupant[r]
	if v == vacant {
		return
	}
	if a.home[v].Area == AreaNone {
		if len(a.freeSpills) == 0 {
			a.freeSpills = append(a.freeSpills, a.spills)
			a.spills++
		}
		last := len(a.freeSpills) - 1
		a.home[v], a.freeSpills = Location{Area: AreaSpills, Slot: a.freeSpills[last]}, a.freeSpills[:last]
		a.code = append(a.code, storeInst(a.home[v], r))
	}
	a.register[v], a.occupant[r] = noRegister, vacant
}

// acquire frees a register for v, and locks it.
func (a *allocator) acquire(v, now int32) int8 {
	r := a.hint[v]
	if r == noRegister || a.occupant[r] != vacant || a.locked>>r&1 != 0 {
		r, _ = a.victim(now)
		a.evict(r)
	}
	a.locked |= 1 << r
	return r
}

func loadInst(r int8, from Location) Inst {
	return Inst{asm.Inst{Op: asm.Move, Dst: uint8(r), InMemory: true}, from}
}

func storeInst(to Location, r int8) Inst {
	return Inst{asm.Inst{Op: asm.Store, A: uint8(r), InMemory: true}, to}
}

// copyTo puts v in a register without moving it there.
func (a *allocator) copyTo(r int8, v int32) {
	if from := a.register[v]; from != noRegister {
		a.code = append(a.code, Inst{Inst: asm.Inst{Op: asm.Move, Dst: uint8(r), A: uint8(from)}})
	} else {
		a.code = append(a.code, loadInst(r, a.home[v]))
	}
}

func (a *allocator) load(v, now int32) uint8 {
	if a.register[v] == noRegister {
		r := a.acquire(v, now)
		a.copyTo(r, v)
		a.hold(v, r)
	}
	return uint8(a.register[v])
}

// worthLoading reports whether a value in memory will be read twice more before a register would be missed.
func (a *allocator) worthLoading(v, now int32) bool {
	const soon = 200
	if a.nextUse(v, 2) >= now+soon {
		return false
	}
	_, missed := a.victim(now)
	return a.nextUse(v, 2) < missed
}

// assign emits one instruction, with the loads and spills that it needs.
func (a *allocator) assign(now int32) {
	v := &a.Values[now]
	info := v.Op.Info()
	a.locked = 0
	for _, arg := range v.Args {
		if r := a.register[arg]; r != noRegister {
			a.locked |= 1 << r
		}
	}
	var buffer [3]int32
	args := append(buffer[:0], v.Args...)
	s := Inst{Inst: asm.Inst{Op: v.Op, Imm: a.orderOperands(v, args)}}

	sources := args
	if info.Form == asm.Tied {
		sources = args[1:]
	}
	for i, arg := range sources {
		foldable := i == len(sources)-1 && info.Form != asm.Out && !info.Has(asm.MovesLane) && (a.evex || info.Form != asm.Shift)
		if foldable && a.register[arg] == noRegister && !a.worthLoading(arg, now) {
			s.InMemory, s.Loc = true, a.home[arg]
		} else if r := a.load(arg, now); i == 0 {
			s.A = r
		} else {
			s.B = r
		}
	}
	dst := int8(noRegister)
	if info.Form == asm.Tied {
		dst = a.tiedRegister(args[0], now)
	}
	for arg := range v.reads {
		a.uses[arg] = a.uses[arg][1:]
	}
	if v.Loc.Area != AreaNone {
		s.InMemory, s.Loc = true, v.Loc
	}
	if v.Op == asm.Store {
		if a.home[args[0]].Area == AreaNone && v.Loc.Area != AreaScratch {
			a.home[args[0]] = v.Loc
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
	a.code = append(a.code, s)
}

// tiedRegister returns a register that holds v and that the instruction in hand may change.
func (a *allocator) tiedRegister(v, now int32) int8 {
	if r := a.register[v]; r != noRegister {
		if len(a.uses[v]) == 1 {
			return r
		}
		// If a copy would push out something that is needed sooner, v itself may as well go.
		if _, missed := a.victim(now); a.nextUse(v, 1) > missed {
			a.evict(r)
			return r
		}
	}
	r := a.acquire(now, now)
	a.copyTo(r, v)
	return r
}

// destination picks the register for a result, which may be an argument's.
func (a *allocator) destination(args []int32, now int32) int8 {
	dying := int8(noRegister)
	for _, arg := range args {
		if r := a.register[arg]; r != noRegister && len(a.uses[arg]) == 0 && (dying == noRegister || r == a.hint[now]) {
			dying = r
		}
	}
	a.locked = 0
	if hint := a.hint[now]; dying == noRegister || hint != noRegister && a.occupant[hint] == vacant {
		return a.acquire(now, now)
	}
	return dying
}
