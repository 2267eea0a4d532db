package x86

import (
	"math/bits"
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector/lower"
	"adit/internal/compiler/x86/asm"
)

// affineMatrix is m as GFNI wants it: byte 7-i has the bits that add up to bit i.
func (e emitter) affineMatrix(m ir.ByteMap) Ref {
	return e.g.Table(8, func(row int) (mask byte) {
		for k := range 8 {
			mask |= m.Image(k) >> (7 - row) & 1 << k
		}
		return mask
	})
}

func (e emitter) mapBytes(x Ref, m ir.ByteMap) Ref {
	if e.features.Has(GFNI) {
		return e.emit(asm.Affine, x, e.affineMatrix(m))
	}
	if reduction, ok := lower.Doubling(m); ok {
		// As an index, a byte with its top bit set picks zero.
		all := e.g.Bytes(reduction)
		return e.xor(e.emit(asm.AddB, x, x), all, e.emit(asm.ShufB, all, x))
	}
	nibble := func(index Ref, shift int) Ref {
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

func (e emitter) sbox(x Ref, box *ir.SBox) Ref {
	switch {
	case box == ir.AESSBox && e.features.Has(GFNI):
		return e.emitImm(asm.AffineInv, box[0], x, e.affineMatrix(aesAffine))
	case box == ir.AESSBox:
		// The last round of AES also shifts its rows, which here would mix the nonces up.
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
func (e emitter) lookUpHalves(x Ref, box *ir.SBox) Ref {
	top := e.And(x, e.g.Bytes(0x80))
	half := func(entries []byte) Ref {
		return e.emit(asm.PermI2B, x, e.g.Bytes(entries[:64]...), e.g.Bytes(entries[64:]...))
	}
	return e.bitSelect(e.emit(asm.AddUSB, top, top), half(box[128:]), half(box[:128]))
}

// lookUpSixteenths adds 16 to an index until its top bit is set, after which it picks zeros. So an index in row r
// of a half of the box picks from the first 8-r tables, and each table is the difference of two rows.
func (e emitter) lookUpSixteenths(x Ref, box *ir.SBox) Ref {
	var sum []Ref
	for half := range 2 {
		index, rows := e.xor(x, e.g.Bytes(byte(half<<7))), slices.Concat(box[128*half:][:128], make([]byte, 16))
		for row := 7; row >= 0; row-- {
			differences := e.g.Table(16, func(i int) byte { return rows[16*row+i] ^ rows[16*row+16+i] })
			if sum = append(sum, e.emit(asm.ShufB, differences, index)); len(sum) == 3 {
				sum = []Ref{e.xor(sum...)}
			}
			index = e.emit(asm.AddUSB, index, e.g.Bytes(16))
		}
	}
	return e.xor(sum...)
}

// aes runs a round on each 128-bit lane: with one instruction, or else with one for each.
func (e emitter) aes(whole, single asm.Op, x, key Ref) Ref {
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
func (e emitter) lane(x Ref, i uint8) Ref {
	switch n := &e.g.Nodes[x]; {
	case n.Op == asm.InsertLane && n.Imm == i:
		return n.Args[1]
	case n.Op == asm.InsertLane:
		return e.lane(n.Args[0], i)
	case i == 0 || n.kind == kindUniform:
		return x
	default:
		return e.emitImm(asm.ExtractLane, i, x)
	}
}
