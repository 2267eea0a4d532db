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
	R13: "R13", R15: "R15",
}

func TestVectorInstructionsMatchGoAssembler(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var samples []sample
	for _, vector := range []int{32, 64} {
		for op := Move; op < OpCount(); op++ {
			if vector == 32 && op.Info().Has(Only512) {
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
			if r >= R8 { // Go's assembler leaves out a prefix that says nothing
				add(fmt.Sprintf("MOVL %s, %s", spellMem(m), name), func(a *Assembler) { a.LoadUnsigned(r, m) })
			}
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
