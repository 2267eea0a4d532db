package x86

import (
	"adit/internal/x86/asm"
	"adit/internal/x86/execmem"
)

// The general registers of a routine. The first seven are its arguments.
const (
	rowsBase    = asm.DI
	frameBase   = asm.SI // spills, then the two copies of a loop's state
	poolBase    = asm.DX // the routine's own part of the pool
	inputsBase  = asm.R8
	outputsBase = asm.R9
	nonceIndex  = asm.CX
	nonceEnd    = asm.R15

	doubleIndex = asm.AX // for rows of blocks, since an address cannot scale by 16
	recordBase  = asm.BX // the uniform operands of this trip
	tripCounter = asm.R10
	stateBase   = asm.R11
	nextBase    = asm.R12
)

// frameBias is how many registers into its area a base points, which doubles what a one-byte displacement reaches.
const frameBias = 128

// An encoder appends routines to one piece of code and one pool.
type encoder struct {
	asm.Assembler
	features   Features
	pool       pool
	rowOffsets map[int32]int
	frameSize  int

	// Of the routine in hand:
	*routine
	entryOffsets map[entry]int
}

// An entryPoint is where a routine's code and its part of the pool start.
type entryPoint struct {
	code, pool int
	lanes      int // that one call takes
	mapping    *execmem.Code
}

func (e *encoder) encode(r *routine) entryPoint {
	e.routine, e.entryOffsets = r, map[entry]int{}
	var fixed, perTrip []entry
	for s := range r.steps {
		if s.place.area != areaUniform {
			continue
		}
		operand := entryOf(s, e.features)
		if _, seen := e.entryOffsets[operand]; seen {
			continue
		}
		if e.entryOffsets[operand] = 0; len(operand.trips) == 1 {
			fixed = append(fixed, operand)
		} else {
			perTrip = append(perTrip, operand)
		}
	}
	poolStart, _ := e.pool.addRecords(fixed, 1, e.entryOffsets)
	recordsStart, recordLength := e.pool.addRecords(perTrip, r.trips, e.entryOffsets)
	start := entryPoint{code: len(e.Code), pool: poolStart, lanes: r.lanesPerCall(e.Vector)}

	stateSize := r.state * r.ways * e.Vector
	e.frameSize = max(e.frameSize, r.spills*e.Vector+2*stateSize)
	if r.trips > 0 {
		e.Lea(stateBase, offset(frameBase, r.spills*e.Vector))
		e.Lea(nextBase, offset(stateBase, stateSize))
	}
	e.repeat(nonceIndex, r.ways*e.Vector/r.size, func() { e.CompareRegisters(nonceIndex, nonceEnd) }, func() {
		e.Lea(doubleIndex, asm.Mem{Base: nonceIndex, Index: nonceIndex, Scale: 1})
		if r.trips == 0 {
			e.emitSteps(r.body)
			return
		}
		e.emitSteps(r.enter)
		e.Lea(recordBase, offset(poolBase, recordsStart-poolStart))
		e.Set(tripCounter, 0)
		e.repeat(tripCounter, 1, func() { e.Compare(tripCounter, int32(r.trips)) }, func() {
			e.emitSteps(r.body)
			e.Exchange(stateBase, nextBase)
			e.Lea(recordBase, offset(recordBase, recordLength))
		})
		e.emitSteps(r.leave)
	})
	e.Return()
	return start
}

// lanesPerCall keeps a call to about 100 µs, because Go's scheduler cannot interrupt it.
func (r *routine) lanesPerCall(vector int) int {
	const maxCycles = 200_000
	lanes, atOnce := RowLanes, r.ways*vector/r.size
	for lanes > atOnce && lanes/atOnce*r.cycles*max(r.trips, 1) > maxCycles {
		lanes /= 2
	}
	return lanes
}

func offset(base asm.GPR, by int) asm.Mem { return asm.Mem{Base: base, Offset: int32(by)} }

// repeat counts up for as long as the comparison finds the counter less.
func (e *encoder) repeat(counter asm.GPR, stride int, compare, body func()) {
	top := len(e.Code)
	body()
	e.Lea(counter, offset(counter, stride))
	compare()
	e.JumpBackIfLess(top)
}

func (e *encoder) emitSteps(steps []step) {
	for _, s := range steps {
		if s.InMemory {
			s.Mem = e.address(&s)
		}
		e.Emit(s.Inst)
	}
}

func (e *encoder) address(s *step) asm.Mem {
	p := s.place
	slot := int(p.slot) * e.Vector
	inRow := func(base asm.GPR, start int) asm.Mem {
		m := asm.Mem{Base: base, Index: nonceIndex, Scale: p.size, Offset: int32(start + slot)}
		if p.size == 16 {
			m.Index, m.Scale = doubleIndex, 8
		}
		return m
	}
	inState := slot + (int(p.row)*e.ways-frameBias)*e.Vector
	switch p.area {
	case areaRows:
		return inRow(rowsBase, e.rowOffsets[p.row])
	case areaInputs:
		return inRow(inputsBase, int(p.row)*4*RowLanes)
	case areaOutputs:
		return inRow(outputsBase, int(p.row)*4*RowLanes)
	case areaSpills:
		return offset(frameBase, slot-frameBias*e.Vector)
	case areaState:
		return offset(stateBase, inState)
	case areaNext:
		return offset(nextBase, inState)
	default:
		if len(p.uniform.trips) > 1 {
			return offset(recordBase, e.entryOffsets[entryOf(s, e.features)])
		}
		return offset(poolBase, e.entryOffsets[entryOf(s, e.features)])
	}
}
