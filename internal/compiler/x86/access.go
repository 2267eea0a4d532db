package x86

import "adit/internal/compiler/x86/asm"

// emitAccess loads or stores a register of blocks.
func (e *encoder) emitAccess(s *Inst) {
	p, a := s.Loc, s.Loc.Access
	perRegister := ChunkBytes / int(p.Size)
	at := asm.Mem{Base: bankBase, Index: cellOffset, Scale: 1, Offset: int32(a.Offset + (int(p.Slot)*perRegister+a.Bank)*e.bankSize)}
	if a.InDataset {
		e.Load(datasetBase, offset(rowsBase, e.rowsSize-cacheLine))
		at.Base, at.Offset = datasetBase, int32(a.Offset)
	}
	operand := Inst{Loc: p.indexOperand()}
	if p.Uniform != nil {
		if want := (cachedIndex{p.Uniform, a.CellStride}); want != e.cached {
			e.cached = want
			e.LoadSigned(cellOffset, e.uniformAddress(entryOf(s, e.features)))
			e.Multiply(cellOffset, int32(a.CellStride))
		}
		if a.LaneStride == ChunkBytes {
			s.Mem = at
			e.Emit(s.Inst)
			return
		}
	}
	for lane := range e.Vector / ChunkBytes {
		if p.Uniform == nil {
			from := e.address(&operand)
			from.Offset += int32(lane*ChunkBytes + a.Bank*int(p.Size))
			e.LoadSigned(cellOffset, from)
			e.cached = cachedIndex{}
		}
		in := asm.Inst{Op: asm.InsertLane, Imm: uint8(lane), Dst: s.Dst, A: s.Dst, InMemory: true, Mem: at}
		if s.Op == asm.Store {
			in.Op, in.A = asm.ExtractLane, s.A
		} else if lane == 0 {
			in.Op = asm.Broadcast16
		}
		e.Emit(in)
		at.Offset += int32(a.LaneStride)
	}
}

// A cachedIndex is a uniform cell whose offset is still in its register.
type cachedIndex struct {
	number *Pattern
	stride int
}
