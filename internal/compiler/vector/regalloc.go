package vector

import (
	"math"
	"slices"
)

// Registers are allocated in one pass over a block. When none is free, the value whose next use is farthest is evicted
// (Belady's rule), and stored only if it is not in memory yet. An argument in memory becomes a memory operand, unless
// it will be read several times soon.

// An Inst is an instruction on physical registers.
type Inst struct {
	Op           Op
	Imm          uint8
	Dst, A, B, C uint8 // the result and the sources; a tied source is in Dst
	InMemory     bool  // Loc replaces the last source, or is a store's destination
	Offset       int32 // of Loc.IndexOperand() from its area's base, once memory is laid out
	Loc          Location
}

type allocator struct {
	*Block
	ops    []OpInfo
	code   []Inst
	spills int32

	uses       [][]int32  // the positions of each value's remaining reads
	register   []int8     // of each value, or noRegister
	hint       []int8     // the register that a live-out value should end in, or noRegister
	home       []Location // where each value is in memory, if it is
	occupant   []int32    // of each register, or vacant
	locked     uint32     // the registers of the current instruction
	freeSpills []int32
}

const (
	noRegister = -1
	vacant     = -1
	never      = math.MaxInt32 / 2
)

// allocate returns the block's code and its number of spill slots. A loop's state takes the first registers.
func allocate(b *Block, registers int, ops []OpInfo) (code []Inst, spills int) {
	n := len(b.Values)
	a := &allocator{
		Block: b, ops: ops, code: make([]Inst, 0, n+n/2), uses: b.readers(), home: make([]Location, n),
		register: slices.Repeat([]int8{noRegister}, n), hint: slices.Repeat([]int8{noRegister}, n),
		occupant: slices.Repeat([]int32{vacant}, registers),
	}
	for at, v := range b.Values {
		if v.Op == OpNone {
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
		if b.Values[at].Op != OpNone {
			a.assign(at)
		}
	}
	a.resolveLiveOut()
	return a.code, int(a.spills)
}

func (a *allocator) hold(v int32, r int8) { a.register[v], a.occupant[r] = r, v }

// nextUse is the position of a value's next read, after skipping some.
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

// victim returns the register that is cheapest to evict, and its value's next use.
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
			distance *= 2 // evicting it needs no store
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
	return Inst{Op: OpMove, Dst: uint8(r), InMemory: true, Loc: from}
}

func storeInst(to Location, r int8) Inst {
	return Inst{Op: OpStore, A: uint8(r), InMemory: true, Loc: to}
}

// copyTo copies v into a register, without recording that it is there.
func (a *allocator) copyTo(r int8, v int32) {
	if from := a.register[v]; from != noRegister {
		a.code = append(a.code, Inst{Op: OpMove, Dst: uint8(r), A: uint8(from)})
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

// worthLoading reports whether a value in memory is read twice more, soon and before the value that loading it would
// evict.
func (a *allocator) worthLoading(v, now int32) bool {
	const soon = 200
	if a.nextUse(v, 2) >= now+soon {
		return false
	}
	_, victimUse := a.victim(now)
	return a.nextUse(v, 2) < victimUse
}

// assign emits one instruction, with the loads and spills that it needs.
func (a *allocator) assign(now int32) {
	v := &a.Values[now]
	info := &a.ops[v.Op]
	a.locked = 0
	for _, arg := range v.Args {
		if r := a.register[arg]; r != noRegister {
			a.locked |= 1 << r
		}
	}
	var buffer [3]int32
	args := append(buffer[:0], v.Args...)
	s := Inst{Op: v.Op, Imm: a.orderOperands(v, args)}

	sources := args
	if info.Tied {
		sources = args[1:]
	}
	var registers [3]uint8
	for i, arg := range sources {
		foldable := i == len(sources)-1 && info.FoldsLoad
		if foldable && (info.ReadsTable || a.register[arg] == noRegister && !a.worthLoading(arg, now)) {
			s.InMemory, s.Loc = true, a.home[arg]
		} else {
			registers[i] = a.load(arg, now)
		}
	}
	s.A, s.B, s.C = registers[0], registers[1], registers[2]
	dst := int8(noRegister)
	if info.Tied {
		dst = a.tiedRegister(args[0], now)
	}
	for arg := range v.reads {
		a.uses[arg] = a.uses[arg][1:]
	}
	if v.Loc.Area != AreaNone {
		s.InMemory, s.Loc = true, v.Loc
	}
	if v.Op == OpStore {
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

// tiedRegister returns a register that holds v and that the current instruction may overwrite.
func (a *allocator) tiedRegister(v, now int32) int8 {
	if r := a.register[v]; r != noRegister {
		if len(a.uses[v]) == 1 {
			return r
		}
		// If making a copy would evict a value that is needed sooner, evict v itself.
		if _, victimUse := a.victim(now); a.nextUse(v, 1) > victimUse {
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
