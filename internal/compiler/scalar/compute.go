package scalar

import (
	"fmt"

	"adit/internal/compiler/ir"
)

var (
	wordOps     = map[ir.Op]opcode{ir.OpAdd: add, ir.OpSub: sub, ir.OpMul: multiply, ir.OpAnd: and, ir.OpOr: or, ir.OpXor: xor}
	blockOps    = map[ir.Op]opcode{ir.OpXor: vectorXor, ir.OpAESRound: aesRound}
	shiftDigits = map[ir.Op]register{ir.OpShl: digitLeft, ir.OpShr: digitRight, ir.OpRotL: digitRotate}
)

// compute emits one node. Values are zero-extended to 64 bits, in registers and in slots.
func (r *routine) compute(n *ir.Node, v *value) {
	switch n.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpAESRound:
		r.binary(n, v)
	case ir.OpShl, ir.OpShr, ir.OpRotL:
		r.shift(shiftDigits[n.Op], r.overwrite(v, r.arg(n, 0), n.Type), n.Type.Size(), int(n.Imm))
	case ir.OpMulHigh, ir.OpMin, ir.OpRotLBy, ir.OpLeadingZeros, ir.OpOnesCount:
		r.compute32(n, r.overwrite(v, r.arg(n, 0), n.Type))
	case ir.OpExtract:
		r.extract(r.allocate(v, n.Type), r.arg(n, 0), n.Type.Size(), int(n.Imm))
	case ir.OpConcat:
		r.concat(n, r.allocate(v, n.Type))
	case ir.OpSBox, ir.OpLinear, ir.OpMapBytes:
		r.lookUp(n, r.allocate(v, n.Type))
	case ir.OpResidue:
		r.overwrite(v, r.arg(n, 0), n.Type)
	case ir.OpLift:
		dst := r.overwrite(v, r.arg(n, 0), n.Type)
		r.emit(lea, ax, dst.plus(-ir.Modulus))
		r.emit32(withNumber, digitCompare, dst.operand(), ir.Modulus/2)
		r.emit(ifAbove, dst, ax.operand())
	case ir.OpLoad, ir.OpFetch:
		if fitsSlots(n) {
			v.home = r.copyCell(n)
			return
		}
		dst := r.allocate(v, n.Type)
		r.emit(loads[n.Type.Size()], dst, r.element(n))
	case ir.OpStore:
		r.store(n)
	default:
		r.refuse(n)
	}
}

func (r *routine) refuse(n *ir.Node) { r.err = fmt.Errorf("no scalar code for %v of %v", n.Op, n.Type) }

func (r *routine) arg(n *ir.Node, i int) *value { return &r.values[n.Args[i]] }

func (r *routine) binary(n *ir.Node, v *value) {
	if n.Op == ir.OpAESRound && !hasAES {
		r.aesRoundByTables(n, r.allocate(v, n.Type))
		return
	}
	a, b := n.Args[0], n.Args[1]
	if n.Op.Commutative() && r.values[b].diesInRegister() {
		a, b = b, a
	}
	dst := r.overwrite(v, &r.values[a], n.Type)
	if n.Type == ir.TypeBlock {
		o, ok := blockOps[n.Op]
		if !ok {
			r.refuse(n)
		}
		r.emit(o, dst, r.inRegister(b).operand()) // in memory it would have to be aligned
		return
	}
	r.emit(wordOps[n.Op].wideIf(n.Type == ir.Type64), dst, r.values[b].operand())
	if n.Type == ir.TypeResidue {
		r.reduce(n.Op, dst)
	} else if n.Type == ir.Type8 && !n.Op.Bitwise() {
		r.emit(loads[1], dst, dst.operand())
	}
}

// compute32 emits an operation of 32 bits only, whose first argument is in dst.
func (r *routine) compute32(n *ir.Node, dst register) {
	b := r.arg(n, len(n.Args)-1).operand()
	switch n.Op {
	case ir.OpMulHigh:
		if n.Type == ir.Type64 {
			r.highProduct(dst, b)
			return
		}
		r.emit(multiply, dst, b)
		r.shift(digitRight, dst, 8, 32)
	case ir.OpMin:
		r.emit(compare, dst, b)
		r.emit(ifAbove, dst, b)
	case ir.OpRotLBy:
		r.rotateBy(dst, b)
	case ir.OpLeadingZeros:
		r.leadingZeros(dst)
	default:
		r.emit(onesCount, dst, dst.operand())
	}
}

// reduce takes the sum, difference or product of two residues to the number from 0 to 256.
func (r *routine) reduce(op ir.Op, x register) {
	if op == ir.OpAdd {
		r.emit(lea, x, x.plus(-ir.Modulus))
	}
	if op == ir.OpMul { // 256 is -1
		r.move(ax, x.operand())
		r.shift(digitRight, ax, 4, 8)
		r.emit(loads[1], x, x.operand())
		r.emit(sub.wideIf(false), x, ax.operand())
	}
	r.emit(lea, ax, x.plus(ir.Modulus))
	r.emit(test, x, x.operand())
	r.emit(ifSign, x, ax.operand())
}

func (r *routine) extract(dst register, from *value, size, offset int) {
	switch source := from.operand(); {
	case source.inMemory:
		source.offset += int32(offset)
		r.emit(loads[size], dst, source)
	case source.register >= xmm0:
		r.emit(extracts[size], source.register, dst.operand(), byte(offset/size))
	case offset == 0:
		r.emit(loads[size], dst, source)
	default:
		r.move(dst, source)
		r.shift(digitRight, dst, 8, 8*offset)
		r.emit(loads[size], dst, dst.operand())
	}
}

func (r *routine) concat(n *ir.Node, dst register) {
	size := n.Type.Size() / len(n.Args)
	if n.Type == ir.TypeBlock {
		r.emit(vectorXor, dst, dst.operand())
		for i := range n.Args {
			r.emit(inserts[size], dst, r.arg(n, i).operand(), byte(i))
		}
		return
	}
	r.move(dst, r.arg(n, 0).operand())
	for i := 1; i < len(n.Args); i++ {
		r.move(ax, r.arg(n, i).operand())
		r.shift(digitLeft, ax, 8, 8*size*i)
		r.emit(or, dst, ax.operand())
	}
}

// lookUp looks each byte of the arguments up in a table, and combines the entries.
func (r *routine) lookUp(n *ir.Node, dst register) {
	combine := load
	for i, a := range n.Args {
		key := tableKey{sbox: n.SBox, byteMap: ir.ByteMap(n.Imm)}
		if n.Op == ir.OpLinear {
			key.column = &n.Matrix.Columns[i]
		}
		for offset := r.f.Nodes[a].Type.Size() - 1; offset >= 0; offset-- {
			r.extract(ax, &r.values[a], 1, offset)
			if n.Type == ir.TypeBlock {
				r.emit(inserts[1], dst, r.table(key).indexed(), byte(offset))
				continue
			}
			r.emit(combine, dst, r.table(key).indexed())
			r.shift(digitLeft, dst, 8, 8*min(offset, 1))
			combine = xor
		}
	}
}

// aesRoundByTables makes each column of the round from four lookups.
func (r *routine) aesRoundByTables(n *ir.Node, dst register) {
	word := r.allocate(&value{}, ir.Type32)
	for column := range 4 {
		combine := load
		for row := range 4 {
			r.extract(ax, r.arg(n, 0), 1, ir.AESShiftRows(row, column))
			r.emit(combine, word, r.table(tableKey{sbox: ir.AESSBox, column: &ir.AESMixColumn.Columns[row]}).indexed())
			combine = xor
		}
		r.emit(inserts[4], dst, word.operand(), byte(column))
	}
	r.holders[word] = nil
	r.emit(vectorXor, dst, r.inRegister(n.Args[1]).operand())
}

// element checks the bounds of a load, a store or a fetch, and returns the element's address, which is based on ax.
func (r *routine) element(n *ir.Node) operand { return r.address(n, n.Memory.Type.Size()*int(n.Imm)) }

// address does the same for the byte at an offset in the node's cell.
func (r *routine) address(n *ir.Node, offset int) operand {
	base, bytes := scratchSlot, r.constant(n.Memory.Bytes())
	if n.Op == ir.OpFetch {
		base, bytes = datasetSlot, datasetBytesSlot
	}
	r.emit32(multiplyBy, ax, r.values[n.Cell()].operand(), n.Memory.CellBytes())
	r.emit32(withNumber, digitAdd, ax.operand(), offset)
	r.emit(compare, ax, bytes.operand())
	r.jump(notBelow, 0)
	r.emit(add, ax, base.operand())
	return ax.plus(0)
}

// A datasetCell names one in a routine.
type datasetCell struct {
	number ir.Value
	memory ir.Memory
}

// fitsSlots reports whether a fetch's cell is whole slots of 64-bit words, so that a copy of it is a home for each.
func fitsSlots(n *ir.Node) bool {
	return n.Op == ir.OpFetch && n.Type == ir.Type64 && n.Memory.CellBytes()%slotBytes == 0
}

// copyCell brings a fetch's cell to the frame, once, and returns the element's place there. That takes one check of the
// bounds and no registers, so the next cell's cache miss starts only a few instructions later.
func (r *routine) copyCell(n *ir.Node) slot {
	cell, size := datasetCell{n.Cell(), n.Memory}, n.Memory.CellBytes()
	if r.cells[cell] == noSlot {
		r.cells[cell] = r.reserve(size / slotBytes)
		r.address(n, size-1)
		for at := 0; at < size; at += slotBytes {
			r.move(xmmSpare, ax.plus(at-(size-1)))
			r.save(r.cells[cell]+slot(at), xmmSpare)
		}
	}
	return r.cells[cell] + slot(8*n.Imm)
}

func (r *routine) store(n *ir.Node) {
	// The address takes ax, so the element needs a register of its own.
	staged := &value{}
	from := r.overwrite(staged, r.arg(n, 2), n.Memory.Type)
	r.emit(stores[n.Memory.Type.Size()], from, r.element(n))
	r.holders[from] = nil
}
