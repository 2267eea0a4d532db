package x86

import (
	"math/bits"
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/vector/lower"
	"adit/internal/compiler/x86/asm"
)

// affineMatrix returns m in GFNI's format: byte 7-i selects the input bits whose xor is output bit i.
func (e emitter) affineMatrix(m ir.ByteMap) vector.Ref {
	return e.g.Table(8, func(row int) (mask byte) {
		for k := range 8 {
			mask |= m.Image(k) >> (7 - row) & 1 << k
		}
		return mask
	})
}

func (e emitter) mapBytes(x vector.Ref, m ir.ByteMap) vector.Ref {
	if e.features.Has(GFNI) {
		return e.emit(asm.Affine, x, e.affineMatrix(m))
	}
	if reduction, ok := lower.Doubling(m); ok {
		// PSHUFB gives zero where the top bit is set, so the two xors cancel everywhere else.
		all := e.g.Bytes(reduction)
		return e.xor(e.emit(asm.AddB, x, x), all, e.emit(asm.ShufB, all, x))
	}
	nibble := func(index vector.Ref, shift int) vector.Ref {
		images := e.g.Table(16, func(i int) byte { return byte(m.Apply(uint64(i << shift))) })
		return e.emit(asm.ShufB, images, e.And(index, e.g.Bytes(0x0f)))
	}
	return e.xor(nibble(x, 0), nibble(e.emitImm(asm.SrlW, 4, x), 4))
}

// aesAffine is the linear map that follows the inversion in AES's S-box (FIPS 197, section 5.1.1).
var aesAffine = ir.NewByteMap(func(x byte) (sum byte) {
	for k := range 5 {
		sum ^= bits.RotateLeft8(x, k)
	}
	return sum
})

func (e emitter) sbox(x vector.Ref, box *ir.SBox) vector.Ref {
	switch {
	case box == ir.AESSBox && e.features.Has(GFNI):
		return e.emitImm(asm.AffineInv, box[0], x, e.affineMatrix(aesAffine))
	case box == ir.AESSBox:
		// AESENCLAST also does ShiftRows, which would permute the nonces, so that is undone first.
		unshift := e.g.Table(16, func(i int) byte { return byte(ir.AESShiftRows(i%4, 2*(i%4)+i/4)) })
		return e.aes(asm.AESEncLast, asm.AESEncLast128, e.emit(asm.ShufB, x, unshift), e.g.Bytes(0))
	case e.features.Has(VBMI):
		return e.lookUpHalves(x, box)
	default:
		return e.lookUpSixteenths(x, box)
	}
}

// lookUpHalves looks x up in both halves of the box and lets its top bit choose. A mask register would take fewer
// instructions, but setting one occupies the units that the lookups and GFNI need.
func (e emitter) lookUpHalves(x vector.Ref, box *ir.SBox) vector.Ref {
	top := e.And(x, e.g.Bytes(0x80))
	half := func(entries []byte) vector.Ref {
		return e.emit(asm.PermI2B, x, e.g.Bytes(entries[:64]...), e.g.Bytes(entries[64:]...))
	}
	return e.bitSelect(e.emit(asm.AddUSB, top, top), half(box[128:]), half(box[:128]))
}

// lookUpSixteenths does an 8-bit lookup with sixteen PSHUFBs. The index grows by 16 after each, with saturation, and
// selects zero once its top bit is set. So an index in row r of a half of the box hits the first 8-r tables, and each
// table is the xor of two adjacent rows.
func (e emitter) lookUpSixteenths(x vector.Ref, box *ir.SBox) vector.Ref {
	var sum []vector.Ref
	for half := range 2 {
		index, rows := e.xor(x, e.g.Bytes(byte(half<<7))), slices.Concat(box[128*half:][:128], make([]byte, 16))
		for row := 7; row >= 0; row-- {
			differences := e.g.Table(16, func(i int) byte { return rows[16*row+i] ^ rows[16*row+16+i] })
			sum = append(sum, e.emit(asm.ShufB, differences, index))
			if len(sum) == 3 {
				sum = []vector.Ref{e.xor(sum...)}
			}
			index = e.emit(asm.AddUSB, index, e.g.Bytes(16))
		}
	}
	return e.xor(sum...)
}

// aes runs a round on each 128-bit lane: with one instruction, or else with one for each.
func (e emitter) aes(whole, single asm.Op, x, key vector.Ref) vector.Ref {
	if e.features.Has(VAES) {
		return e.emit(whole, x, key)
	}
	result := e.emit(single, e.lane(x, 0), e.lane(key, 0))
	for i := uint8(1); int(i) < e.features.vectorBytes()/16; i++ {
		result = e.emitImm(asm.InsertLane, i, result, e.emit(single, e.lane(x, i), e.lane(key, i)))
	}
	return result
}

// lane returns a register whose lowest lane is lane i of x.
func (e emitter) lane(x vector.Ref, i uint8) vector.Ref {
	switch n := &e.g.Nodes[x]; {
	case asm.Op(n.Op) == asm.InsertLane && n.Imm == i:
		return n.Args[1]
	case asm.Op(n.Op) == asm.InsertLane:
		return e.lane(n.Args[0], i)
	case i == 0 || n.Uniform != nil:
		return x
	default:
		return e.emitImm(asm.ExtractLane, i, x)
	}
}
