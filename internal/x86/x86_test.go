package x86

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"adit/internal/hash"
	"adit/internal/ir"
	"adit/internal/ir/interp"
	"adit/internal/ir/irtest"
	"adit/internal/vectors"
)

var levels = map[string]Features{
	"avx2":        AVX2,
	"avx2-vaes":   AVX2 | VAES,
	"avx2-gfni":   AVX2 | VAES | GFNI,
	"avx512":      AVX2 | AVX512,
	"avx512-gfni": AVX2 | VAES | GFNI | AVX512 | VBMI,
}

// supported yields the levels that this machine has.
func supported(yield func(string, Features) bool) {
	for _, name := range slices.Sorted(maps.Keys(levels)) {
		if Detect().Has(levels[name]) && !yield(name, levels[name]) {
			return
		}
	}
}

func newRunner(t testing.TB, f *ir.Func, features Features) *Runner {
	t.Helper()
	p, err := Compile(f, features)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p.NewRunner(&Scratch{})
}

// checkAgainstInterpreter gives every lane different inputs.
func checkAgainstInterpreter(t *testing.T, f *ir.Func, features Features) {
	t.Helper()
	m, random := interp.New(f, RowLanes), rand.New(rand.NewPCG(1, 2))
	var job []uint64
	var in []Row
	for i, v := range f.Inputs {
		if f.Uniform(v) {
			job = append(job, uint64(random.Uint32()))
			interp.Fill(m.Input(i), job[len(job)-1])
			continue
		}
		var row Row
		for lane := range row {
			row[lane] = random.Uint32()
			m.Input(i)[lane] = uint64(row[lane])
		}
		in = append(in, row)
	}
	m.Run()
	r, out := newRunner(t, f, features), make([]Row, len(f.Outputs))
	r.SetJob(job)
	r.Run(in, out, RowLanes)
	for i := range out {
		for lane, want := range m.Output(i) {
			if got := out[i][lane]; uint64(got) != want {
				t.Fatalf("output %d of lane %d is %#x, want %#x", i, lane, got, want)
			}
		}
	}
}

func TestRandomProgramsAgreeWithInterpreter(t *testing.T) {
	for name, features := range supported {
		for seed := range uint64(60) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				checkAgainstInterpreter(t, irtest.Random(seed, 1+int(seed%5)), features)
			})
		}
	}
}

// primitiveGraph hashes a message whose every word depends on the nonce.
func primitiveGraph(f hash.Func, words int) *ir.Func {
	b := ir.NewBuilder()
	return ir.Finish(b, ir.Regroup[ir.U32](f(b, ir.Regroup[ir.Byte](ir.Inputs[ir.U32](b, words, ir.PerNonce)...))...)...)
}

func TestPrimitivesGiveKnownAnswers(t *testing.T) {
	for name, f := range hash.Primitives {
		rows := vectors.Digests(name)
		known := rows[slices.IndexFunc(rows, func(row vectors.Digest) bool { return len(row.Input) == 64 })]
		graph := primitiveGraph(f, 16)
		for level, features := range supported {
			t.Run(level+"/"+name, func(t *testing.T) {
				// The other lanes hash zeros, so that one which strays is noticed.
				const lane = 101
				in, out := make([]Row, 16), make([]Row, len(graph.Outputs))
				for i := range in {
					in[i][lane] = binary.LittleEndian.Uint32(known.Input[4*i:])
				}
				r := newRunner(t, graph, features)
				r.SetJob(nil)
				r.Run(in, out, RowLanes)
				var got []byte
				for i := range out {
					got = binary.LittleEndian.AppendUint32(got, out[i][lane])
				}
				if !bytes.Equal(got, known.Digest) {
					t.Errorf("got %x, want %x", got, known.Digest)
				}
			})
		}
	}
}
