package arm64

import (
	"slices"

	"adit/internal/compiler/arm64/asm"
	"adit/internal/compiler/vector"
)

// A place is base + nonceIndex*scale + offset.
type place struct {
	base          asm.GPR
	scale, offset int
}

// An address is a place, or in scratch memory that plus a cell's offset, which is the word at index times stride.
type address struct {
	place
	index   place
	stride  int
	far     bool // the word is unsigned
	dataset bool // the dataset's address stands in for the base
}

var areaBases = [...]asm.GPR{
	vector.AreaRows: rowsBase, vector.AreaInputs: inputsBase, vector.AreaOutputs: outputsBase, vector.AreaPool: poolBase,
	vector.AreaSpills: frameBase, vector.AreaState: stateBase, vector.AreaNextState: nextBase,
}

func (e *encoder) addressOf(in *vector.Inst) address {
	loc := in.Loc.IndexOperand()
	p := place{base: areaBases[loc.Area], offset: int(in.Offset)}
	if loc.Area < vector.AreaPool {
		p.scale = int(loc.Size)
	} else if loc.Area == vector.AreaPool && loc.Uniform.PerTrip() {
		p.base = e.records
	}
	a := in.Loc.Access
	if a == nil {
		return address{place: p}
	}
	at := address{place{bankBase, 0, a.Offset}, p, a.CellStride, a.Far, a.InDataset}
	if !a.InDataset {
		at.offset += (int(loc.Slot)*vector.ChunkBytes/int(loc.Size) + a.Bank) * e.kernel.BankSize
	}
	if loc.Uniform == nil {
		at.index.offset += a.Bank * int(loc.Size)
		if !a.Far {
			at.stride = 1
		}
	}
	return at
}

// An instruction adds only a short offset to one register. The rest of an address is worked out in one of these, in
// turn, and serves its neighbours too.
var pointerRegisters = [...]asm.GPR{14, 15, 16, 17, 19, 20, 21, 22, 23, 24, 25, 26}

type pointers struct {
	held [len(pointerRegisters)]address
	next int
}

// overwritten forgets the cells whose numbers were in a register's worth of memory.
func (p *pointers) overwritten(at address) {
	for i, held := range p.held {
		held.index.offset &^= vectorBytes - 1
		if held.stride != 0 && held.index == at.place {
			p.held[i] = address{}
		}
	}
}

func (e *encoder) access(x asm.Access, register uint8, at address) {
	near := x.Reach(at.offset)
	at.offset -= near
	e.Access(x, register, e.pointer(at), near)
}

// pointer returns a register that holds the address.
func (e *encoder) pointer(at address) asm.GPR {
	if at == (address{place: place{base: at.base}}) {
		return at.base
	}
	if i := slices.Index(e.pointers.held[:], at); i >= 0 {
		return pointerRegisters[i]
	}
	if at.far {
		e.access(asm.Loads[4], uint8(temporary), address{place: at.index})
	} else if at.stride != 0 {
		e.access(asm.LoadSignedWord, uint8(temporary), address{place: at.index})
	}
	p := &e.pointers
	p.next = (p.next + 1) % len(p.held)
	p.held[p.next] = at
	r, sum := pointerRegisters[p.next], at.base
	if at.dataset {
		e.AddNumber(r, rowsBase, e.kernel.DatasetAt)
		e.Access(asm.Loads[8], uint8(r), r, 0)
		sum = r
	}
	if at.stride != 0 {
		e.AddScaled(r, sum, temporary, at.stride)
		sum = r
	} else if at.scale != 0 {
		e.AddScaled(r, sum, nonceIndex, at.scale)
		sum = r
	}
	e.AddNumber(r, sum, at.offset)
	return r
}
