package asm

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"adit/internal/testenv"
)

// A sample is an instruction as Go's assembler spells it, and our code for it.
type sample struct {
	text string
	code []byte
}

var gprNames = map[GPR]string{
	AX: "AX", CX: "CX", DX: "DX", BX: "BX", SI: "SI", DI: "DI", R8: "R8", R9: "R9", R10: "R10", R11: "R11", R12: "R12",
	R13: "R13", R14: "R14", R15: "R15",
}

func TestVectorInstructionsMatchGoAssembler(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var samples []sample
	for _, vector := range []int{32, 64} {
		for op := Move; op < OpCount(); op++ {
			if vector == 32 && op.Info().Has(Only512) || vector == 64 && op.Info().Has(OnlyVEX) {
				continue
			}
			for range 60 {
				in, a := randomInst(random, op, vector), Assembler{Vector: vector}
				a.Emit(in)
				samples = append(samples, sample{spell(in, vector), a.Code})
			}
		}
	}
	compare(t, samples)
}

// With AVX-512, a narrower instruction takes the short prefix unless it needs the long one.
func TestNarrowInstructionsMatchGoAssembler(t *testing.T) {
	var samples []sample
	m := Mem{Base: DI, Index: R9, Scale: 1, Offset: 96}
	for text, in := range map[string]Inst{
		"VPADDQ 96(DI)(R9*1), X2, X1":  {Op: AddQ, Bytes: 16, Dst: 1, A: 2, InMemory: true, Mem: m},
		"VPADDQ 96(DI)(R9*1), X20, X1": {Op: AddQ, Bytes: 16, Dst: 1, A: 20, InMemory: true, Mem: m},
		"VPADDQ 96(DI)(R9*1), Y2, Y17": {Op: AddQ, Bytes: 32, Dst: 17, A: 2, InMemory: true, Mem: m},
		"VPMULUDQ Y30, Y2, Y1":         {Op: MulUDQ, Bytes: 32, Dst: 1, A: 2, B: 30},
		"VPROLD $7, X2, X1":            {Op: RolD, Bytes: 16, Dst: 1, A: 2, Imm: 7},
		"VPTERNLOGD $150, X3, X2, X1":  {Op: TernlogD, Bytes: 16, Dst: 1, A: 2, B: 3, Imm: 150},
		"VMOVDQU32 X25, 96(DI)(R9*1)":  {Op: Store, Bytes: 16, A: 25, InMemory: true, Mem: m},
	} {
		a := Assembler{Vector: 64}
		a.Emit(in)
		samples = append(samples, sample{text, a.Code})
	}
	compare(t, samples)
}

func TestGeneralInstructionsMatchGoAssembler(t *testing.T) {
	var samples []sample
	add := func(text string, emit func(a *Assembler)) {
		var a Assembler
		emit(&a)
		samples = append(samples, sample{text, a.Code})
	}
	random := rand.New(rand.NewPCG(5, 6))
	for _, r := range []GPR{CX, SI, R8, R14} {
		for suffix, size := range map[string]int{"L": 4, "Q": 8} {
			m := randomMem(random)
			mem, reg := spellMem(m), gprNames[r]
			spelled := func(name string, operands ...string) string {
				return name + suffix + " " + strings.Join(operands, ", ")
			}
			for name, op := range map[string]Arithmetic{"ADD": Add, "OR": Or, "AND": And, "SUB": Sub, "XOR": Xor} {
				add(spelled(name, mem, reg), func(a *Assembler) { a.Compute(op, size, r, m.Operand()) })
				add(spelled(name, "$-3", mem), func(a *Assembler) { a.ComputeNumber(op, size, m.Operand(), -3) })
				add(spelled(name, "$-300", reg), func(a *Assembler) { a.ComputeNumber(op, size, r.Operand(), -300) })
			}
			add(spelled("MOV", reg, mem), func(a *Assembler) { a.MoveTo(size, m.Operand(), r) })
			add(spelled("MOV", "$-5", mem), func(a *Assembler) { a.MoveNumber(size, m.Operand(), -5) })
			add(spelled("IMUL", mem, reg), func(a *Assembler) { a.Product(size, r, m.Operand()) })
			add(spelled("SHL", "$5", reg), func(a *Assembler) { a.ShiftLeft(size, r, 5) })
			add(spelled("SHR", "$5", reg), func(a *Assembler) { a.ShiftRight(size, r, 5) })
			add(spelled("RORX", "$5", mem, reg), func(a *Assembler) { a.RotateRight(size, r, m.Operand(), 5) })
			add("CMOV"+suffix+"HI "+mem+", "+reg, func(a *Assembler) { a.MoveIfAbove(size, r, m.Operand()) })
			add("TESTL $1023, "+mem, func(a *Assembler) { a.Test(m.Operand(), 1023) })
			add("PREFETCHT0 "+mem, func(a *Assembler) { a.Prefetch(m) })
			add(fmt.Sprintf("MULXQ %s, %s, %s", mem, reg, reg), func(a *Assembler) { a.ProductHigh(r, m.Operand()) })
			for _, x := range []uint8{3, 12, 27} {
				element := map[int]string{4: "D", 8: "Q"}[size]
				add(fmt.Sprintf("VMOV%s %s, X%d", element, reg, x), func(a *Assembler) { a.ToVector(size, x, r.Operand()) })
				add(fmt.Sprintf("VPINSR%s $1, %s, X5, X%d", element, mem, x), func(a *Assembler) { a.Insert(size, x, 5, m.Operand(), 1) })
				add(fmt.Sprintf("VMOVQ X%d, %s", x, reg), func(a *Assembler) { a.Extract(r, x, 0) })
				add(fmt.Sprintf("VPEXTRQ $1, X%d, %s", x, reg), func(a *Assembler) { a.Extract(r, x, 1) })
			}
		}
	}
	compare(t, samples)
}

func TestScalarInstructionsMatchGoAssembler(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var samples []sample
	add := func(text string, emit func(a *Assembler)) {
		var a Assembler
		emit(&a)
		samples = append(samples, sample{text, a.Code})
	}
	for r, name := range gprNames {
		for range 20 {
			m := randomMem(random)
			add(fmt.Sprintf("LEAQ %s, %s", spellMem(m), name), func(a *Assembler) { a.Lea(r, m) })
			add(fmt.Sprintf("MOVQ %s, %s", spellMem(m), name), func(a *Assembler) { a.Load(r, m) })
			add(fmt.Sprintf("MOVLQSX %s, %s", spellMem(m), name), func(a *Assembler) { a.LoadSigned(r, m) })
			add(fmt.Sprintf("MOVL %s, %s", spellMem(m), name), func(a *Assembler) { a.LoadUnsigned(r, m) })
		}
		add("IMUL3Q $1000, "+name+", "+name, func(a *Assembler) { a.Multiply(r, 1000) })
		// Go's assembler has shorter forms for AX, and for small or positive numbers.
		add("MOVQ $-1000, "+name, func(a *Assembler) { a.Set(r, -1000) })
		add("CMPQ "+name+", R15", func(a *Assembler) { a.CompareRegisters(r, R15) })
		if r != AX {
			add("CMPQ "+name+", $1000", func(a *Assembler) { a.Compare(r, 1000) })
			add("XCHGQ "+name+", R12", func(a *Assembler) { a.Exchange(r, R12) })
		}
	}
	add("again: "+strings.Repeat("CMPQ CX, $1000; ", 30)+"JLT again", func(a *Assembler) {
		for range 30 {
			a.Compare(CX, 1000)
		}
		a.JumpBackIfLess(0)
	})
	add("VZEROUPPER; RET", (*Assembler).Return)
	compare(t, samples)
}

func randomMem(random *rand.Rand) Mem {
	gprs := []GPR{AX, CX, DX, BX, SI, DI, R8, R9, R10, R11, R12, R13}
	m := Mem{Base: gprs[random.IntN(len(gprs))], Index: gprs[random.IntN(len(gprs))], Scale: 1 << random.IntN(8) & 15}
	m.Offset = []int32{0, 1, 127, 128, -128, -129, 5000}[random.IntN(7)] * []int32{1, 4, 8, 16, 64}[random.IntN(5)]
	return m
}

func randomInst(random *rand.Rand, op Op, vector int) Inst {
	info, registers := op.Info(), uint(vector/2)
	evex := vector == 64 && !info.Has(Only128)
	if !evex {
		registers = 16
	}
	register := func() uint8 { return uint8(random.UintN(registers)) }
	in := Inst{Op: op, Imm: uint8(random.Uint32()), Dst: register(), A: register(), B: register(), Mem: randomMem(random)}
	optional := evex || info.Form != Shift
	in.InMemory = op == Store || op.Info().Has(Broadcasts) || optional && random.IntN(3) > 0
	if op == Move {
		in.InMemory = true // Go's assembler takes the store's opcode between registers; the back end's tests run ours
	}
	in.Broadcast = in.InMemory && evex && info.Element > 0 && !op.Info().Has(Broadcasts) && random.IntN(2) == 0
	return in
}

func spellMem(m Mem) string {
	text := fmt.Sprintf("%d(%s)", m.Offset, gprNames[m.Base])
	if m.Scale != 0 {
		text += fmt.Sprintf("(%s*%d)", gprNames[m.Index], m.Scale)
	}
	return text
}

func spell(in Inst, vector int) string {
	info := in.Op.Info()
	names := strings.Fields(info.name)
	name, bank := names[0], "Z"
	if vector == 32 {
		name, bank = names[len(names)-1], "Y"
	}
	if info.Has(Only128) {
		bank = "X"
	}
	if in.Broadcast {
		name += ".BCST"
	}
	operands := []string{fmt.Sprint(bank, in.Dst), fmt.Sprint(bank, in.A)}
	if info.Form == Binary || info.Form == Tied {
		operands = append(operands, fmt.Sprint(bank, in.B))
	}
	rm := &operands[len(operands)-1]
	if info.Form == Out {
		rm = &operands[0]
	}
	if in.InMemory {
		*rm = spellMem(in.Mem)
	} else if in.Op == ExtractLane || in.Op == InsertLane {
		*rm = "X" + (*rm)[1:]
	}
	if info.Has(HasImm) {
		operands = append(operands, fmt.Sprint("$", in.Imm))
	}
	slices.Reverse(operands)
	return name + " " + strings.Join(operands, ", ")
}

var listedCode = regexp.MustCompile(`(?m)^\t0x[0-9a-f]+((?: [0-9a-f]{2})+)  `)

func compare(t *testing.T, samples []sample) {
	t.Helper()
	source := []string{"TEXT f(SB), 4, $0"}
	for _, s := range samples {
		source = append(source, s.text)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "f.s"), []byte(strings.Join(source, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.Command(testenv.Program(t, "go"), "tool", "asm", "-S", "-p", "f", "-o", filepath.Join(dir, "f.o"), filepath.Join(dir, "f.s"))
	command.Env = append(os.Environ(), "GOARCH=amd64", "GOOS=linux")
	listing, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, listing)
	}
	var want []byte
	for _, line := range listedCode.FindAllSubmatch(listing, -1) {
		want, _ = hex.AppendDecode(want, bytes.ReplaceAll(line[1], []byte(" "), nil))
	}
	for _, s := range samples {
		if !bytes.HasPrefix(want, s.code) {
			t.Fatalf("%s: got %x, but the assembler's code starts %x", s.text, s.code, want[:min(len(want), 15)])
		}
		want = want[len(s.code):]
	}
	if len(want) > 0 {
		t.Errorf("the assembler's code goes on with %x", want)
	}
}
