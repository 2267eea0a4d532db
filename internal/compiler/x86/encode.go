package x86

import (
	"iter"
	"slices"

	"adit/internal/compiler/execmem"
	batch "adit/internal/compiler/vector"
	"adit/internal/compiler/x86/asm"
)

// The general registers of a routine. The first eight are its arguments.
const (
	rowsBase     = asm.DI
	frameBase    = asm.SI // spills, then the two copies of a loop's state
	poolBase     = asm.DX // the routine's own part of the pool
	inputsBase   = asm.R8
	outputsBase  = asm.R9
	nonceIndex   = asm.CX
	nonceEnd     = asm.R15
	outerCounter = asm.R13 // counts up to zero

	doubleIndex = asm.AX // for rows of blocks, since an address cannot scale by 16
	recordBase  = asm.BX // the uniform operands of this trip
	tripCounter = asm.R10
	stateBase   = asm.R11
	nextBase    = asm.R12

	// These are never needed at the same time as their other names.
	outerRecordBase = outputsBase
	bankBase        = stateBase
	cellOffset      = nextBase
	datasetBase     = tripCounter
)

// frameBias is how many registers into its area a base points, which doubles what a one-byte displacement reaches.
const frameBias = 128

// An encoder appends units to one piece of code and one pool.
type encoder struct {
	asm.Assembler
	features           Features
	pool               constantPool
	rowOffsets         map[int32]int
	rowsSize, bankSize int // the rows end in a cache line with the dataset's address, and the banks follow
	frameSize          int

	// Of the unit and the routine in hand:
	entryOffsets map[poolEntry]int
	*Routine
	records asm.GPR // has the operands that differ from trip to trip
	cached  cachedIndex
}

// An entryPoint is where a unit's code and its part of the pool start.
type entryPoint struct {
	code, pool int
	lanes      int // that one call takes
	mapping    *execmem.Code

	// Of a nest:
	trips, tripsPerCall   int
	records, recordLength int
}

// maxCycles keeps a call to about 100 µs, because Go's scheduler cannot interrupt it.
const maxCycles = 200_000

func (e *encoder) encode(u Function, lanes int) entryPoint {
	e.entryOffsets = map[poolEntry]int{}
	fixed, _ := e.entries(u.steps(true))
	entry := entryPoint{code: len(e.Code), lanes: lanes, trips: u.trips}
	entry.pool, _ = e.pool.addRecords(fixed, 1, e.entryOffsets)
	if u.trips == 0 {
		for lanes == batch.Lanes && entry.lanes > u.Routines[0].Lanes(e.Vector) && u.cycles(entry.lanes, e.Vector) > maxCycles {
			entry.lanes /= 2
		}
		e.encodeRoutine(u.Routines[0], entry.pool)
		e.Return()
		return entry
	}
	_, perTrip := e.entries(u.steps(false))
	entry.records, entry.recordLength = e.pool.addRecords(perTrip, u.trips, e.entryOffsets)
	entry.tripsPerCall = maxCycles/u.cycles(lanes, e.Vector) + 1
	e.repeat(func() { e.advance(outerCounter, 1); e.Compare(outerCounter, 0) }, func() {
		for _, r := range u.Routines {
			e.Set(nonceIndex, 0)
			e.encodeRoutine(r, entry.pool)
		}
		e.advance(outerRecordBase, entry.recordLength)
	})
	e.Return()
	return entry
}

// entries lists the uniform operands of some steps, once each.
func (e *encoder) entries(code iter.Seq[*Inst]) (fixed, perTrip []poolEntry) {
	seen := map[poolEntry]bool{}
	for s := range code {
		if s.Loc.Uniform == nil {
			continue
		}
		switch operand := entryOf(s, e.features); {
		case seen[operand]:
		case len(operand.trips) == 1:
			fixed, seen[operand] = append(fixed, operand), true
		default:
			perTrip, seen[operand] = append(perTrip, operand), true
		}
	}
	return fixed, perTrip
}

// encodeRoutine runs a routine from the nonce in hand to the last of the call.
func (e *encoder) encodeRoutine(r *Routine, poolStart int) {
	e.Routine, e.records, e.cached = r, outerRecordBase, cachedIndex{}
	stateSize := r.state * r.Copies * e.Vector
	e.frameSize = max(e.frameSize, r.spills*e.Vector+2*stateSize)
	accesses := slices.ContainsFunc(r.Body, func(s Inst) bool { return s.Loc.Area == AreaScratch })
	if accesses {
		e.Lea(bankBase, offset(rowsBase, e.rowsSize))
	} else if r.Trips > 0 {
		e.Lea(stateBase, offset(frameBase, r.spills*e.Vector))
		e.Lea(nextBase, offset(stateBase, stateSize))
	}
	e.repeat(func() { e.advance(nonceIndex, r.Lanes(e.Vector)); e.CompareRegisters(nonceIndex, nonceEnd) }, func() {
		e.Lea(doubleIndex, asm.Mem{Base: nonceIndex, Index: nonceIndex, Scale: 1})
		if r.Trips > 0 {
			e.encodeLoop(poolStart)
			return
		}
		if e.emitAll(r.Body); accesses {
			e.advance(bankBase, r.Copies*ChunkBytes/r.Size*e.bankSize)
		}
	})
}

func (e *encoder) encodeLoop(poolStart int) {
	_, perTrip := e.entries(pointers(e.Body))
	recordsStart, recordLength := e.pool.addRecords(perTrip, e.Trips, e.entryOffsets)
	e.emitAll(e.Prologue)
	e.Lea(recordBase, offset(poolBase, recordsStart-poolStart))
	e.Set(tripCounter, 0)
	e.records = recordBase
	e.repeat(func() { e.advance(tripCounter, 1); e.Compare(tripCounter, int32(e.Trips)) }, func() {
		e.emitAll(e.Body)
		e.Exchange(stateBase, nextBase)
		e.advance(recordBase, recordLength)
	})
	e.emitAll(e.Epilogue)
}

func (e *encoder) advance(r asm.GPR, by int) { e.Lea(r, offset(r, by)) }

func offset(base asm.GPR, by int) asm.Mem { return asm.Mem{Base: base, Offset: int32(by)} }

// repeat runs the body for as long as the count that follows it finds its counter less.
func (e *encoder) repeat(count, body func()) {
	top := len(e.Code)
	body()
	count()
	e.JumpBackIfLess(top)
}

func (e *encoder) emitAll(code []Inst) {
	for _, s := range code {
		if s.Loc.Area == AreaScratch {
			e.emitAccess(&s)
			continue
		}
		if s.InMemory {
			s.Mem = e.address(&s)
		}
		e.Emit(s.Inst)
	}
}

func (e *encoder) address(s *Inst) asm.Mem {
	p := s.Loc
	slot := int(p.Slot) * e.Vector
	inRow := func(base asm.GPR, start int) asm.Mem {
		m := asm.Mem{Base: base, Index: nonceIndex, Scale: p.Size, Offset: int32(start + slot)}
		if p.Size == 16 {
			m.Index, m.Scale = doubleIndex, 8
		}
		return m
	}
	inState := slot + (int(p.row)*e.Copies-frameBias)*e.Vector
	switch p.Area {
	case AreaRows:
		return inRow(rowsBase, e.rowOffsets[p.row])
	case AreaInputs:
		return inRow(inputsBase, int(p.row)*4*batch.Lanes)
	case AreaOutputs:
		return inRow(outputsBase, int(p.row)*4*batch.Lanes)
	case AreaSpills:
		return offset(frameBase, slot-frameBias*e.Vector)
	case AreaState:
		return offset(stateBase, inState)
	case AreaNextState:
		return offset(nextBase, inState)
	default:
		return e.uniformAddress(entryOf(s, e.features))
	}
}

func (e *encoder) uniformAddress(operand poolEntry) asm.Mem {
	if len(operand.trips) > 1 {
		return offset(e.records, e.entryOffsets[operand])
	}
	return offset(poolBase, e.entryOffsets[operand])
}
