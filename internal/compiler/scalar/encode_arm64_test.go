package scalar

import (
	"testing"

	"adit/internal/testenv"
)

func TestInstructionsMatchLLVM(t *testing.T) {
	const r, s, v, w = register(21), register(8), xmm0 + 3, xmm0 + 20 // X20 and X9
	var samples []testenv.A64Sample
	var a assembler
	is := func(text string) {
		samples = append(samples, testenv.A64Sample{Code: a.code, Text: text})
		a.code = nil
	}
	for _, c := range []struct {
		o    opcode
		r    register
		x    operand
		text string
	}{
		{add, r, s.operand(), "add x20, x20, x9"},
		{sub.wideIf(false), r, s.operand(), "sub w20, w20, w9"},
		{and, r, slot(32760).operand(), "ldr x17, [x0, #32760]; and x20, x20, x17"},
		{or, r, slot(0x12340).operand(), "mov x27, #9024; movk x27, #1, lsl #16; add x16, x0, x27; ldr x17, [x16]; orr x20, x20, x17"},
		{xor, r, slot(16).indexed(), "add x16, x0, x1, lsl #3; ldr x17, [x16, #16]; eor x20, x20, x17"},
		{multiply, r, s.operand(), "mul x20, x20, x9"},
		{compare, r, s.operand(), "cmp x20, x9"},
		{test, r, s.operand(), "tst w20, w9"},
		{ifAbove, r, s.operand(), "csel w20, w9, w20, hi"},
		{ifSign, r, s.operand(), "csel w20, w9, w20, mi"},
		{lea, r, s.plus(-257), "mov x27, #-257; add w20, w9, w27"},
		{loads[1], r, s.operand(), "uxtb w20, w9"},
		{loads[4], r, s.operand(), "mov w20, w9"},
		{loads[8], r, s.operand(), "mov x20, x9"},
		{loads[16], v, w.operand(), "mov v3.16b, v20.16b"},
		{loads[1], r, s.plus(4095), "ldrb w20, [x9, #4095]"},
		{loads[4], r, s.plus(8), "ldr w20, [x9, #8]"},
		{loads[16], v, s.plus(-63), "mov x27, #-63; add x16, x9, x27; ldr q3, [x16]"},
		{stores[1], r, s.plus(3), "strb w20, [x9, #3]"},
		{stores[4], r, s.plus(8), "str w20, [x9, #8]"},
		{stores[8], r, s.plus(8), "str x20, [x9, #8]"},
		{stores[16], v, s.plus(32), "str q3, [x9, #32]"},
		{extracts[1], v, r.operand(), "umov w20, v3.b[1]"},
		{extracts[4], v, r.operand(), "mov w20, v3.s[1]"},
		{extracts[8], v, r.operand(), "mov x20, v3.d[1]"},
		{inserts[1], v, r.operand(), "mov v3.b[1], w20"},
		{inserts[4], v, r.operand(), "mov v3.s[1], w20"},
		{inserts[8], v, r.operand(), "mov v3.d[1], x20"},
		{aesRound, v, w.operand(), "eor v31.16b, v31.16b, v31.16b; aese v31.16b, v3.16b; aesmc v31.16b, v31.16b; eor v3.16b, v31.16b, v20.16b"},
		{onesCount, r, s.operand(), "eor v31.16b, v31.16b, v31.16b; mov v31.s[0], w9; cnt v31.16b, v31.16b; addv b31, v31.16b; umov w20, v31.b[0]"},
	} {
		a.emit(c.o, c.r, c.x, 1)
		is(c.text)
	}
	for size, texts := range map[int][3]string{
		1: {"bfi w20, w20, #8, #8; ubfx w20, w20, #5, #8", "ubfiz w20, w20, #3, #5", "ubfx w20, w20, #3, #5"},
		4: {"ror w20, w20, #29", "lsl w20, w20, #3", "lsr w20, w20, #3"},
		8: {"ror x20, x20, #61", "lsl x20, x20, #3", "lsr x20, x20, #3"},
	} {
		for digit, text := range texts {
			a.shift(register(digit), r, size, 3)
			is(text)
		}
	}
	a.emit32(multiplyBy, ax, r.operand(), 96)
	is("mov x27, #96; mul x1, x20, x27")
	a.emit32(withNumber, digitAdd, r.operand(), -0x20000)
	is("mov x27, #-65536; movk x27, #65534, lsl #16; add x20, x20, x27")
	a.emit32(withNumber, digitSub, slot(8).operand(), 7)
	is("ldr x17, [x0, #8]; mov x27, #7; subs x17, x17, x27; str x17, [x0, #8]")
	a.emit32(withNumber, digitCompare, r.operand(), 7)
	is("mov x27, #7; cmp x20, x27")
	a.rotateBy(r, s.operand())
	a.leadingZeros(r)
	is("neg x17, x9; ror w20, w20, w17; clz w20, w20")
	a.highProduct(r, s.operand())
	is("umulh x20, x20, x9")
	a.skipIf(notBelow, func() { a.jump(notSign, 0) })
	a.leave(finished)
	is("b.hs #12; b.mi #8; b #-8; mov x17, #-1; str x17, [x0, #16]; ret")
	testenv.CompareA64(t, samples)
}
