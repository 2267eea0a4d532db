package x86

import (
	"adit/internal/compiler/vector"
	"adit/internal/compiler/x86/asm"
)

// emitAccess loads or stores a register of chunks in scratch memory. The instruction's memory operand is that of the
// cell index: a uniform cell number, or a row of numbers or of byte offsets.
func (e *encoder) emitAccess(in asm.Inst, loc vector.Location) {
	a, index := loc.Access, in.Mem
	bank := int(loc.Slot)*(vector.ChunkBytes/int(loc.Size)) + a.Bank
	in.Mem = asm.Mem{Base: bankBase, Index: cellOffset, Scale: 1, Offset: int32(a.Offset + bank*e.kernel.BankSize)}
	if a.InDataset {
		e.Load(datasetBase, offset(rowsBase, e.kernel.DatasetAt))
		in.Mem.Base, in.Mem.Offset = datasetBase, int32(a.Offset)
	}
	if loc.Uniform != nil {
		if want := (cachedIndex{loc.Uniform, a.CellStride}); want != e.cached {
			e.cached = want
			e.offsetOfCell(a, index)
		}
		if a.LaneStride == vector.ChunkBytes {
			e.Emit(in)
			return
		}
	}
	// Gather or scatter, one 128-bit lane at a time.
	index.Offset += int32(a.Bank * int(loc.Size))
	for lane := range e.Vector / vector.ChunkBytes {
		if loc.Uniform == nil {
			e.cached = cachedIndex{}
			if a.Far {
				e.offsetOfCell(a, index)
			} else {
				e.LoadSigned(cellOffset, index)
			}
		}
		move := asm.Inst{Op: asm.InsertLane, Imm: uint8(lane), Dst: in.Dst, A: in.Dst, InMemory: true, Mem: in.Mem}
		if in.Op == asm.Store {
			move.Op, move.A = asm.ExtractLane, in.A
		} else if lane == 0 {
			move.Op = asm.Broadcast16
		}
		e.Emit(move)
		index.Offset += vector.ChunkBytes
		in.Mem.Offset += int32(a.LaneStride)
	}
}

// offsetOfCell sets cellOffset from a cell's number in memory.
func (e *encoder) offsetOfCell(a *vector.Access, number asm.Mem) {
	if a.Far {
		e.LoadUnsigned(cellOffset, number)
	} else {
		e.LoadSigned(cellOffset, number)
	}
	e.Multiply(cellOffset, int32(a.CellStride))
}

// A cachedIndex is the uniform cell number whose byte offset is still in cellOffset.
type cachedIndex struct {
	number *vector.Pattern
	stride int
}
