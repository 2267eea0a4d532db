package arm64

import (
	"adit/internal/compiler/arm64/asm"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/vector/lower"
)

func (e emitter) mapBytes(x vector.Ref, m ir.ByteMap) vector.Ref {
	if reduction, ok := lower.Doubling(m); ok {
		return e.xor(e.shiftLeft(x, 1, 1), e.emit(asm.Bic, e.g.Bytes(reduction), e.sized(asm.Cmge0, 1, x)))
	}
	images := func(shift int) vector.Ref {
		return e.g.Table(16, func(i int) byte { return byte(m.Apply(uint64(i << shift))) })
	}
	low, high := e.And(x, e.g.Bytes(0x0f)), e.shiftRight(asm.Ushr, 1, 4, x)
	return e.xor(e.emit(asm.Tbl, images(0), low), e.emit(asm.Tbl, images(4), high))
}

// shiftRows applies AES's ShiftRows so many times.
func (e emitter) shiftRows(x vector.Ref, times int) vector.Ref {
	return e.permute(x, func(i int) int { return ir.AESShiftRows(i%4, i/4+(times-1)*(i%4)) })
}

// sbox looks x up in each quarter of the box. An index outside a quarter leaves the result as it is.
func (e emitter) sbox(x vector.Ref, box *ir.SBox) vector.Ref {
	if box == ir.AESSBox && e.features.Has(AES) {
		// AESE also does ShiftRows, which would permute the nonces. Three more make the identity.
		return e.shiftRows(e.emit(asm.Aese, e.xorTerms(x)...), 3)
	}
	result := e.emit(asm.Tbl4, x, e.g.Bytes(box[:tableBytes]...))
	for quarter := uint8(1); quarter < 4; quarter++ {
		x = e.sized(asm.Sub, 1, x, e.g.Bytes(tableBytes))
		result = e.emitImm(asm.Tbx4, quarter, result, x, e.g.Bytes(box[quarter*tableBytes:][:tableBytes]...))
	}
	return result
}

// aesRound adds the key last. AESE adds one first, so a next round takes over that xor.
func (e emitter) aesRound(x, key vector.Ref) vector.Ref {
	if e.features.Has(AES) {
		x = e.emit(asm.AeseMc, e.xorTerms(x)...)
	} else {
		x = e.mixColumns(e.sbox(e.shiftRows(x, 1), ir.AESSBox))
	}
	if e.g.Nodes[key].Uniform.Is(0) {
		return x
	}
	return e.xor(x, key)
}

// mixColumns gives each byte a of a column a, b, c, d the value 2(a+b) + b + (c+d).
func (e emitter) mixColumns(a vector.Ref) vector.Ref {
	below := func(x vector.Ref, rows int) vector.Ref {
		return e.permute(x, func(i int) int { return i&^3 | (i+rows)&3 })
	}
	b := below(a, 1)
	sum := e.xor(a, b)
	return e.xor(e.mapBytes(sum, ir.AESField.Times(2)), e.xor(b, below(sum, 2)))
}
