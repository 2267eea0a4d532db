package asm

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"adit/internal/testenv"
)

var arrangements = []string{"16b", "8h", "4s", "2d"}

// sizes is how many of the arrangements an instruction has, from the first that it has.
func sizes(op Op) (first, count int) {
	switch op {
	case Sqdmulh, Sqrdmulh:
		return 1, 2
	case Rev32:
		return 0, 2
	case Umin, Clz, Uaddlp, Mul, Umull, Umull2, Rev64:
		return 0, 3
	case Rax1, Xar:
		return 3, 1
	}
	if op.Info().Has(Sized | Shift) {
		return 0, 4
	}
	return 0, 1
}

func randomInst(random *rand.Rand, op Op) (in Inst, text string) {
	info := op.Info()
	first, count := sizes(op)
	size := first + random.IntN(count)
	from, to := arrangements[size], arrangements[size]
	if op == Uaddlp || op == Umull || op == Umull2 {
		to = arrangements[size+1]
	}
	if op == Umull {
		from = []string{"8b", "4h", "2s"}[size]
	}
	register := func() uint8 { return uint8(random.IntN(32)) }
	in = Inst{Op: op, Dst: register(), A: register()}
	dst, sources := fmt.Sprintf("v%d.%s", in.Dst, to), fmt.Sprintf("v%d.%s", in.A, from)
	if op == Tbl || op == Tbx {
		sources = "{ " + sources + " }"
	}
	if info.Has(Second) {
		in.B = (in.A + 1 + register()%31) % 32 // ORR of one register is spelled MOV
		sources += fmt.Sprintf(", v%d.%s", in.B, from)
	}
	if info.Has(Third) {
		in.C = register()
		sources += fmt.Sprintf(", v%d.%s", in.C, from)
	}
	bits := 8 << size
	switch by := 1 + random.IntN(bits-1); {
	case op == AeseMc:
		return in, fmt.Sprintf("aese %s, %s; aesmc %[1]s, %[1]s", dst, sources)
	case op == Cmge0:
		in.Imm, sources = uint8(size), sources+", #0"
	case info.Has(Sized):
		in.Imm = uint8(size)
	case op == Shl:
		in.Imm, sources = uint8(bits+by), fmt.Sprint(sources, ", #", by)
	case info.Has(Shift):
		in.Imm, sources = uint8(2*bits-by), fmt.Sprint(sources, ", #", by)
	case info.Has(Counted):
		in.Imm = uint8(random.IntN(max(bits, 16)))
		sources = fmt.Sprint(sources, ", #", in.Imm)
	case info.Has(Table):
		in.Imm = register() % 4
		r := FirstTable + 4*in.Imm
		sources = fmt.Sprintf("{ v%d.16b, v%d.16b, v%d.16b, v%d.16b }, %s", r, r+1, r+2, r+3, sources)
	}
	return in, info.Name + " " + dst + ", " + sources
}

func TestVectorInstructionsMatchLLVM(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var samples []testenv.A64Sample
	for op := Move; op < OpCount(); op++ {
		for i := 0; i < 60 && op != Store; i++ {
			var a Assembler
			in, text := randomInst(random, op)
			a.Emit(in)
			samples = append(samples, testenv.A64Sample{Code: a.Code, Text: text})
		}
	}
	testenv.CompareA64(t, samples)
}

func TestScalarInstructionsMatchLLVM(t *testing.T) {
	const behind = 1 << 21 // bytes of earlier code, for the jumps
	var samples []testenv.A64Sample
	a := Assembler{make([]byte, behind)}
	is := func(text string) {
		samples = append(samples, testenv.A64Sample{Code: slices.Clone(a.Code[behind:]), Text: text})
		a.Code = a.Code[:behind]
	}
	for x, text := range map[Access]string{
		Loads[4]: "ldr w29", Loads[8]: "ldr x29", Loads[16]: "ldr q29", LoadSignedWord: "ldrsw x29",
		Stores[4]: "str w29", Stores[8]: "str x29", Stores[16]: "str q29",
	} {
		for _, offset := range []int{x.size, x.Reach(-1)} {
			a.Access(x, 29, 26, offset)
			is(fmt.Sprintf("%s, [x26, #%d]", text, offset))
		}
	}
	for x, text := range map[int]string{
		0:             "add x19, x6, #0",
		4095:          "add x19, x6, #4095",
		-4097:         "sub x19, x6, #1, lsl #12; sub x19, x19, #1",
		-1 << 24:      "mov x27, #0; movk x27, #65280, lsl #16; movk x27, #65535, lsl #32; movk x27, #65535, lsl #48; add x19, x6, x27",
		4096:          "add x19, x6, #1, lsl #12",
		1<<24 - 1:     "add x19, x6, #4095, lsl #12; add x19, x19, #4095",
		1<<24 + 5:     "mov x27, #5; movk x27, #256, lsl #16; add x19, x6, x27",
		3<<32 | 65535: "mov x27, #65535; movk x27, #0, lsl #16; movk x27, #3, lsl #32; add x19, x6, x27",
	} {
		a.AddNumber(19, 6, x)
		is(text)
	}
	a.AddScaled(17, 2, 21, 16)
	is("add x17, x2, x21, lsl #4")
	a.AddScaled(17, 2, 21, 96)
	is("mov x27, #96; madd x17, x21, x27, x2")
	a.Access(Prefetch, 0, 16, 8)
	is("prfm pldl1keep, [x16, #8]")
	for op, name := range map[Arithmetic]string{
		Plus: "add", Minus: "sub", Times: "mul", BitAnd: "and", BitOr: "orr", BitXor: "eor",
		ShiftLeft: "lsl", ShiftRight: "lsr", RotateRight: "ror", Compare: "subs",
	} {
		a.Compute(op, 4, 3, 20, 9)
		a.Compute(op, 8, 26, 1, 17)
		is(name + " w3, w20, w9; " + name + " x26, x1, x17")
	}
	a.Compute(MulHigh, 8, 3, 20, 9)
	a.Compute(Lower, 4, 3, 20, 9)
	is("umulh x3, x20, x9; csel w3, w20, w9, lo")
	a.Insert(30, 4, 3, 9)
	a.Insert(5, 8, 1, 22)
	is("mov v30.s[3], w9; mov v5.d[1], x22")
	a.Extract(9, 30, 4, 3)
	a.Extract(22, 5, 8, 1)
	is("mov w9, v30.s[3]; mov x22, v5.d[1]")
	a.IfLess(7, Zero, func() { a.Return(); a.Return() })
	is("cmp x7, xzr; b.ge #12; ret; ret")
	a.LoopWhileLess(5, 22, 0)
	is("cmp x5, x22; b.ge #8; b #-2097160")
	a.Return()
	is("ret")
	testenv.CompareA64(t, samples)
}
