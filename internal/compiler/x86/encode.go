package x86

import (
	"slices"

	"adit/internal/compiler/vector"
	"adit/internal/compiler/x86/asm"
)

// The general registers of generated code. The first eight hold execmem.Args.
const (
	rowsBase     = asm.DI
	frameBase    = asm.SI // spills, then the two copies of a loop's state
	poolBase     = asm.DX // the function's own constants
	inputsBase   = asm.R8
	outputsBase  = asm.R9
	nonceIndex   = asm.CX
	nonceEnd     = asm.R15
	outerCounter = asm.R13 // counts up to zero

	doubleIndex = asm.AX // twice nonceIndex, since an address cannot scale by 16
	recordBase  = asm.BX // the constants of this trip of an inner loop
	tripCounter = asm.R10
	stateBase   = asm.R11
	nextBase    = asm.R12

	// These reuse registers that are dead whenever they are live.
	outerRecordBase = outputsBase
	bankBase        = stateBase
	cellOffset      = nextBase
	datasetBase     = tripCounter
)

var areaBases = [...]asm.GPR{
	vector.AreaRows: rowsBase, vector.AreaInputs: inputsBase, vector.AreaOutputs: outputsBase, vector.AreaPool: poolBase,
	vector.AreaSpills: frameBase, vector.AreaState: stateBase, vector.AreaNextState: nextBase,
}

type encoder struct {
	asm.Assembler
	features Features
	kernel   *vector.Kernel
	records  asm.GPR // points at the constants of the current trip
	cached   cachedIndex
}

// encode returns the kernel's machine code, and sets each function's offset in it.
func encode(k *vector.Kernel, features Features) []byte {
	e := &encoder{Assembler: asm.Assembler{Vector: features.vectorBytes()}, features: features, kernel: k}
	for i, f := range k.Functions {
		k.Functions[i].Code = len(e.Code)
		if f.Trips == 0 {
			e.encodeRoutine(f.Routines[0])
		} else {
			e.encodeOuterLoop(&f)
		}
		e.Return()
	}
	return e.Code
}

func (e *encoder) encodeOuterLoop(f *vector.Function) {
	top := len(e.Code)
	for _, r := range f.Routines {
		e.Set(nonceIndex, 0)
		e.encodeRoutine(r)
	}
	e.advance(outerRecordBase, f.RecordBytes)
	e.advance(outerCounter, 1)
	e.Compare(outerCounter, 0)
	e.JumpBackIfLess(top)
}

// encodeRoutine loops a routine over the nonces from nonceIndex to nonceEnd.
func (e *encoder) encodeRoutine(r *vector.Routine) {
	e.records, e.cached = outerRecordBase, cachedIndex{}
	accesses := slices.ContainsFunc(r.Body, func(in vector.Inst) bool { return in.Loc.Area == vector.AreaScratch })
	if accesses {
		e.Lea(bankBase, offset(rowsBase, e.kernel.BanksAt))
	} else if r.Trips > 0 {
		e.Lea(stateBase, offset(frameBase, r.SpillBytes))
		e.Lea(nextBase, offset(stateBase, r.StateBytes))
	}
	top := len(e.Code)
	e.Lea(doubleIndex, asm.Mem{Base: nonceIndex, Index: nonceIndex, Scale: 1})
	if r.Trips > 0 {
		e.encodeInnerLoop(r)
	} else {
		e.emitAll(r.Body)
	}
	if accesses {
		e.advance(bankBase, r.Copies*vector.ChunkBytes/r.Size*e.kernel.BankSize)
	}
	e.advance(nonceIndex, r.Lanes(e.Vector))
	e.CompareRegisters(nonceIndex, nonceEnd)
	e.JumpBackIfLess(top)
}

func (e *encoder) encodeInnerLoop(r *vector.Routine) {
	e.emitAll(r.Prologue)
	e.Lea(recordBase, offset(poolBase, r.Records))
	e.Set(tripCounter, 0)
	e.records = recordBase
	top := len(e.Code)
	e.emitAll(r.Body)
	e.Exchange(stateBase, nextBase)
	e.advance(recordBase, r.RecordBytes)
	e.advance(tripCounter, 1)
	e.Compare(tripCounter, int32(r.Trips))
	e.JumpBackIfLess(top)
	e.emitAll(r.Epilogue)
}

func (e *encoder) advance(r asm.GPR, by int) { e.Lea(r, offset(r, by)) }

func offset(base asm.GPR, by int) asm.Mem { return asm.Mem{Base: base, Offset: int32(by)} }

func (e *encoder) emitAll(code []vector.Inst) {
	for _, in := range code {
		out := asm.Inst{Op: asm.Op(in.Op), Imm: in.Imm, Dst: in.Dst, A: in.A, B: in.B, InMemory: in.InMemory, Mem: e.address(&in)}
		if in.Loc.Area == vector.AreaScratch {
			e.emitAccess(out, in.Loc)
			continue
		}
		if in.Loc.Uniform != nil {
			e.features.readUniform(&out, in.Loc.Uniform.Period())
		}
		e.Emit(out)
	}
}

// address is the memory operand of an instruction, or for a scratch access that of its cell index.
func (e *encoder) address(in *vector.Inst) asm.Mem {
	loc := in.Loc.IndexOperand()
	m := asm.Mem{Base: areaBases[loc.Area], Offset: in.Offset}
	switch loc.Area {
	case vector.AreaRows, vector.AreaInputs, vector.AreaOutputs:
		m.Index, m.Scale = nonceIndex, loc.Size
		if loc.Size == 16 {
			m.Index, m.Scale = doubleIndex, 8
		}
	case vector.AreaPool:
		if loc.Uniform.PerTrip() {
			m.Base = e.records
		}
	}
	return m
}

// readUniform makes an instruction broadcast its uniform operand if it can, and returns how many bytes it then reads.
func (f Features) readUniform(in *asm.Inst, period int) int {
	switch info := in.Op.Info(); {
	case in.Op == asm.Move && period <= 16:
		in.Op = asm.Broadcast4 + asm.Op(period/8)
		return period
	case info.Has(asm.Only128):
		return 16
	case f.Has(AVX512) && period <= info.Element:
		in.Broadcast = true
		return info.Element
	default:
		return f.vectorBytes()
	}
}
