package arm64

import (
	"adit/internal/compiler/arm64/asm"
	"adit/internal/compiler/vector"
)

// The general registers of generated code. The first eight hold execmem.Args.
const (
	rowsBase  asm.GPR = iota
	frameBase         // spills, then the two copies of a loop's state
	poolBase          // the function's own constants
	inputsBase
	outputsBase // or in an outer loop, the constants of this trip
	nonceIndex
	nonceEnd
	outerCounter // counts up to zero

	recordBase // the constants of this trip of an inner loop
	tripCounter
	stateBase
	nextBase
	bankBase
	temporary
)

type encoder struct {
	asm.Assembler
	kernel  *vector.Kernel
	records asm.GPR // points at the constants of the current trip

	// What the code since the last label has left in registers.
	pointers pointers
	tables   [4]*vector.Pattern
}

// encode returns the kernel's machine code, and sets each function's offset in it.
func encode(k *vector.Kernel) []byte {
	e := &encoder{kernel: k}
	for i := range k.Functions {
		f := &k.Functions[i]
		f.Code = len(e.Code)
		for _, r := range f.Routines {
			if f.Trips > 0 {
				e.Set(nonceIndex, 0)
			}
			e.encodeRoutine(r)
		}
		if f.Trips > 0 {
			e.AddNumber(outputsBase, outputsBase, f.RecordBytes)
			e.AddNumber(outerCounter, outerCounter, 1)
			e.LoopWhileLess(outerCounter, asm.Zero, f.Code)
		}
		e.Return()
	}
	return e.Code
}

// label returns a place to jump back to.
func (e *encoder) label() int {
	e.pointers, e.tables = pointers{}, [4]*vector.Pattern{}
	return len(e.Code)
}

// encodeRoutine loops a routine over the nonces from nonceIndex to nonceEnd.
func (e *encoder) encodeRoutine(r *vector.Routine) {
	lanes := r.Lanes(vectorBytes)
	e.records = outputsBase
	e.AddNumber(bankBase, rowsBase, e.kernel.BanksAt)
	top := e.label()
	if r.Trips > 0 {
		e.encodeInnerLoop(r)
	} else {
		e.emitAll(r.Body)
	}
	e.AddNumber(bankBase, bankBase, lanes*e.kernel.BankSize) // each nonce has a bank
	e.AddNumber(nonceIndex, nonceIndex, lanes)
	e.LoopWhileLess(nonceIndex, nonceEnd, top)
}

func (e *encoder) encodeInnerLoop(r *vector.Routine) {
	e.AddNumber(stateBase, frameBase, r.SpillBytes)
	e.AddNumber(nextBase, stateBase, r.StateBytes)
	e.emitAll(r.Prologue)
	e.AddNumber(recordBase, poolBase, r.Records)
	e.Set(tripCounter, 0)
	e.records = recordBase
	top := e.label()
	e.emitAll(r.Body)
	e.AddNumber(temporary, stateBase, 0)
	e.AddNumber(stateBase, nextBase, 0)
	e.AddNumber(nextBase, temporary, 0)
	e.AddNumber(recordBase, recordBase, r.RecordBytes)
	e.AddNumber(tripCounter, tripCounter, 1)
	e.LoopWhileLess(tripCounter, e.Set(temporary, r.Trips), top)
	e.label() // some bases have moved
	e.emitAll(r.Epilogue)
}

func (e *encoder) emitAll(code []vector.Inst) {
	for i := range code {
		in := &code[i]
		out := asm.Inst{Op: asm.Op(in.Op), Imm: in.Imm, Dst: in.Dst, A: in.A, B: in.B, C: in.C}
		switch {
		case out.Op == asm.Store:
			at := e.addressOf(in)
			e.access(asm.Stores[vectorBytes], in.A, at)
			e.pointers.overwritten(at)
		case out.Op == asm.Move && in.InMemory:
			e.access(asm.Loads[vectorBytes], in.Dst, e.addressOf(in))
		case out.Op == asm.Bsl:
			e.Emit(selectionOf(out))
		case out.Op.Info().Has(asm.Table):
			e.loadTable(in)
			e.Emit(out)
		default:
			e.Emit(out)
		}
	}
}

// loadTable brings a quarter of an S-box to its registers, unless it is still there.
func (e *encoder) loadTable(in *vector.Inst) {
	if e.tables[in.Imm] == in.Loc.Uniform {
		return
	}
	e.tables[in.Imm] = in.Loc.Uniform
	at := e.addressOf(in)
	for i := range uint8(4) {
		e.access(asm.Loads[vectorBytes], asm.FirstTable+4*in.Imm+i, at)
		at.offset += vectorBytes
	}
}
