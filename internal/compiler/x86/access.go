package x86

import "adit/internal/compiler/x86/asm"

// emitAccess loads or stores a register of blocks.
func (e *encoder) emitAccess(s *step) {
	p, a := s.place, s.place.access
	perRegister := blockSize / int(p.size)
	at := asm.Mem{Base: bankBase, Index: cellOffset, Scale: 1, Offset: int32(a.offset + (int(p.slot)*perRegister+a.bank)*e.bankSize)}
	if a.inDataset {
		e.Load(datasetBase, offset(rowsBase, e.rowsSize-cacheLine))
		at.Base, at.Offset = datasetBase, int32(a.offset)
	}
	operand := step{place: p.cellOperand()}
	if p.uniform != nil {
		if want := (knownCell{p.uniform, a.cellStride}); want != e.knownCell {
			e.knownCell = want
			e.LoadSigned(cellOffset, e.uniformAddress(entryOf(s, e.features)))
			e.Multiply(cellOffset, int32(a.cellStride))
		}
		if a.laneStride == blockSize {
			s.Mem = at
			e.Emit(s.Inst)
			return
		}
	}
	for lane := range e.Vector / blockSize {
		if p.uniform == nil {
			from := e.address(&operand)
			from.Offset += int32(lane*blockSize + a.bank*int(p.size))
			e.LoadSigned(cellOffset, from)
			e.knownCell = knownCell{}
		}
		in := asm.Inst{Op: asm.InsertLane, Imm: uint8(lane), Dst: s.Dst, A: s.Dst, InMemory: true, Mem: at}
		if s.Op == asm.Store {
			in.Op, in.A = asm.ExtractLane, s.A
		} else if lane == 0 {
			in.Op = asm.Broadcast16
		}
		e.Emit(in)
		at.Offset += int32(a.laneStride)
	}
}

// A knownCell is a uniform cell whose offset is still in its register.
type knownCell struct {
	number *pattern
	stride int
}
