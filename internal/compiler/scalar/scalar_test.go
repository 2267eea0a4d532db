package scalar

import (
	"testing"

	"adit/internal/compiler/execmem"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/irtest"
)

func compile(t testing.TB, f *ir.Func) *Machine {
	t.Helper()
	if !canRun || execmem.Probe() != nil {
		t.Skip("scalar code cannot run here")
	}
	p, err := Compile(f)
	if err != nil {
		t.Fatal(err)
	}
	return p.NewMachine()
}

func TestRandomProgramsRunAsTheyAreInterpreted(t *testing.T) {
	present := hasAES
	defer func() { hasAES = present }()
	for seed := range uint64(400) {
		if testing.Short() && seed%7 != 0 {
			continue
		}
		hasAES = present && seed%4 != 0
		f := irtest.Random(seed, 8)
		if seed%20 == 1 {
			f = irtest.RandomRows(seed / 20)
		}
		inputs, m := irtest.Inputs(f, seed), compile(t, f)
		want := irtest.Run(f, inputs)
		for lane := range irtest.Lanes {
			for i, input := range inputs {
				m.Input(i)[0] = input[lane]
			}
			if err := m.Run(irtest.Dataset); err != nil {
				t.Fatal(err)
			}
			for i := range want {
				if got := m.Output(i)[0]; got != want[i][lane] {
					t.Fatalf("seed %d, lane %d, output %d: got %#x, want %#x", seed, lane, i, got, want[i][lane])
				}
			}
		}
	}
}

// walk has the shape of an Ethash check from the light cache: dependent reads of 64 bytes, each with 16 FNV steps.
func walk(reads int, mask uint32) *ir.Func {
	b := ir.NewBuilder()
	return ir.Finish(b, ir.Repeat(reads, ir.Inputs[ir.U32](b, 16, ir.PerNonce), func(_ ir.Trip, mix []ir.U32) []ir.U32 {
		first := mix[0].Shl(1).And(mix[0].Const(mask))
		words := ir.Regroup[ir.U32](append(ir.DatasetEntry(first), ir.DatasetEntry(first.Add(first.Const(1)))...)...)
		for i := range mix {
			mix[i] = mix[i].Mul(mix[i].Const(0x01000193)).Xor(words[i])
		}
		return mix
	})...)
}

func dataset(entries int) *ir.Dataset {
	words := ir.NewDatasetWords(entries)
	for i := range uint32(entries * ir.EntryWords) {
		words = append(words, (i+1)*0x9e3779b9>>3)
	}
	return ir.DatasetIn(words)
}

func TestALongLoopGoesOnAfterEachReturnToGo(t *testing.T) {
	const reads, entries = 100_000, 1 << 10
	d, m := dataset(entries), compile(t, walk(reads, entries-1))
	var want [16]uint32
	for range reads {
		words := d.Words[(1+want[0]<<1%entries)*ir.EntryWords:]
		for i := range want {
			want[i] = want[i]*0x01000193 ^ words[i]
		}
	}
	if err := m.Run(d); err != nil {
		t.Fatal(err)
	}
	for i := range want {
		if got := m.Output(i)[0]; got != uint64(want[i]) {
			t.Errorf("word %d: got %#x, want %#x", i, got, want[i])
		}
	}
}

// Go can preempt only between calls, and the inner loop alone is far too long for one.
func TestNestedLoopsReturnToGoOften(t *testing.T) {
	const outer, inner = 3, 4 * budget
	b := ir.NewBuilder()
	m := compile(t, ir.Finish(b, ir.Repeat(outer, ir.Inputs[ir.U32](b, 1, ir.PerNonce), func(_ ir.Trip, x []ir.U32) []ir.U32 {
		return ir.Repeat(inner, x, func(_ ir.Trip, x []ir.U32) []ir.U32 { return []ir.U32{x[0].Add(x[0].Const(1))} })
	})...))
	calls := 0
	for next := m.program.entry; next >= 0; next = m.resume(next) {
		calls++
	}
	if trips := m.Output(0)[0]; trips != outer*inner || calls < outer*inner/budget {
		t.Errorf("%d trips in %d calls", trips, calls)
	}
}

func TestACellOutOfBoundsIsNeverRead(t *testing.T) {
	for name, d := range map[string]*ir.Dataset{"a short dataset": dataset(1), "no dataset": nil} {
		m := compile(t, walk(1, 0))
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%s was read past its end", name)
				}
			}()
			_ = m.Run(d)
		}()
	}
}

// 130,000 reads should take under 20 ms.
func BenchmarkDependentReads(b *testing.B) {
	const entries = 16 << 20 / ir.EntryBytes
	d, m := dataset(entries), compile(b, walk(130_000, entries-1))
	for b.Loop() {
		if err := m.Run(d); err != nil {
			b.Fatal(err)
		}
	}
}
