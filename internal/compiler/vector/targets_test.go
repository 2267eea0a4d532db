package vector_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"adit/internal/algo/hash"
	"adit/internal/algo/vectors"
	"adit/internal/compiler/arm64"
	"adit/internal/compiler/execmem"
	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/irtest"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/x86"
)

// A level is a target with some of its features.
type level struct {
	seed    uint64
	runs    bool // on this machine
	target  func() *vector.Target
	compile func(*ir.Func) (vector.Program, error)
}

func onX86(f x86.Features) level {
	f |= x86.AVX2
	return level{uint64(f), (x86.Detect() | x86.Zen5).Has(f), f.Target, func(g *ir.Func) (vector.Program, error) { return x86.Compile(g, f) }}
}

func onARM(f arm64.Features) level {
	f |= arm64.NEON
	return level{uint64(f), (arm64.Detect() | arm64.Apple).Has(f), f.Target, func(g *ir.Func) (vector.Program, error) { return arm64.Compile(g, f) }}
}

var levels = map[string]level{
	"avx2":        onX86(0),
	"avx2-vaes":   onX86(x86.VAES),
	"avx2-gfni":   onX86(x86.VAES | x86.GFNI),
	"avx512":      onX86(x86.AVX512),
	"avx512-gfni": onX86(x86.VAES | x86.GFNI | x86.AVX512 | x86.VBMI),
	"zen5":        onX86(x86.VAES | x86.GFNI | x86.AVX512 | x86.VBMI | x86.Zen5),

	"neon":      onARM(0),
	"neon-aes":  onARM(arm64.AES),
	"neon-sha3": onARM(arm64.AES | arm64.SHA3),
	"apple":     onARM(arm64.AES | arm64.SHA3 | arm64.Apple),
}

// supported yields the levels that this machine can run.
func supported(yield func(string, level) bool) {
	for _, name := range slices.Sorted(maps.Keys(levels)) {
		if levels[name].runs && !yield(name, levels[name]) {
			return
		}
	}
}

func newRunner(t testing.TB, f *ir.Func, features level) vector.Runner {
	t.Helper()
	p, err := features.compile(f)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	r, err := p.NewRunner(&vector.Scratch{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// checkAgainstInterpreter gives every lane different inputs.
func checkAgainstInterpreter(t *testing.T, f *ir.Func, features level, lanes int) {
	t.Helper()
	m, random := interp.New(f, lanes), rand.New(rand.NewPCG(1, 2))
	m.Dataset = irtest.Dataset
	var job []uint64
	var in []vector.Row
	for i, v := range f.Inputs {
		if f.Uniform(v) {
			job = append(job, uint64(random.Uint32()))
			interp.Fill(m.Input(i), job[len(job)-1])
			continue
		}
		var row vector.Row
		for lane := range row {
			row[lane] = random.Uint32()
		}
		for lane := range lanes {
			m.Input(i)[lane] = uint64(row[lane])
		}
		in = append(in, row)
	}
	m.Run()
	r, out := newRunner(t, f, features), make([]vector.Row, len(f.Outputs))
	r.SetJob(job, m.Dataset)
	r.Run(in, out, lanes)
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
		for i := range uint64(12) {
			seed := features.seed<<8 + i
			if testing.Short() && i%3 != 0 {
				continue
			}
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				t.Parallel()
				checkAgainstInterpreter(t, irtest.Random(seed, 1+int(seed%5)), features, vector.Lanes-int(seed*37%vector.Lanes))
			})
		}
	}
}

// Random programs keep to the cells that a GPU reads.
func TestCellsOfAnyWidthAreFetched(t *testing.T) {
	b := ir.NewBuilder()
	var outputs []ir.U32
	for _, cell := range []ir.U32{ir.Inputs[ir.U32](b, 1, ir.PerJob)[0].Shr(24), ir.Inputs[ir.U32](b, 1, ir.PerNonce)[0].Shr(24)} {
		for _, width := range []int{1, 2, 3, 5, 7} {
			outputs = slices.Concat(outputs, ir.Fetch[ir.U32](cell, width), ir.Regroup[ir.U32](ir.Fetch[ir.U64](cell, width)...))
		}
	}
	f := ir.Finish(b, outputs...)
	for name, features := range supported {
		t.Run(name, func(t *testing.T) { checkAgainstInterpreter(t, f, features, vector.Lanes) })
	}
}

// Only the pages that are written take memory. The narrow cell's number needs all of its 32 bits.
func TestFetchesReachPast4GiB(t *testing.T) {
	const word = 1<<31 + 64
	memory, err := execmem.NewData(4 * (word + 64))
	if err != nil {
		t.Skip(err)
	}
	defer memory.Close()
	dataset := &ir.Dataset{Words: unsafe.Slice((*uint32)(unsafe.Pointer(&memory.Bytes[0])), word+64)}
	dataset.Words[word] = 0xfeedface
	b := ir.NewBuilder()
	var outputs []ir.U32
	for _, x := range []ir.U32{ir.Inputs[ir.U32](b, 1, ir.PerJob)[0], ir.Inputs[ir.U32](b, 1, ir.PerNonce)[0]} {
		outputs = append(outputs, ir.Fetch[ir.U32](x, 1)[0], ir.Regroup[ir.U32](ir.Fetch[ir.U64](x.Shr(3), 4)...)[0])
	}
	f := ir.Finish(b, outputs...)
	for name, features := range supported {
		const lane = 5
		r, in, out := newRunner(t, f, features), make([]vector.Row, 1), make([]vector.Row, len(outputs))
		in[0][lane] = word
		r.SetJob([]uint64{word}, dataset)
		r.Run(in, out, vector.Lanes)
		for i := range out {
			if out[i][lane] != dataset.Words[word] {
				t.Errorf("%s: output %d is %#x", name, i, out[i][lane])
			}
		}
	}
}

// A state near the number of registers, which each trip shuffles and partly repeats, takes the allocator through
// cycles of moves, spills and state in memory.
func TestLoopsThatShuffleWideState(t *testing.T) {
	for name, features := range supported {
		for _, words := range []int{7, 15, 16, 17, 31, 32, 33, 70, 130} {
			random, b := rand.New(rand.NewPCG(uint64(words), 0)), ir.NewBuilder()
			job := ir.Inputs[ir.U32](b, 1, ir.PerJob)[0]
			first := ir.Inputs[ir.U32](b, words, ir.PerNonce)
			last := ir.Repeat(7, first, func(trip ir.Trip, state []ir.U32) []ir.U32 {
				pick := func() ir.U32 { return state[random.IntN(words)] }
				key := ir.PerTrip(trip, job.RotL)
				for range 100 {
					state[random.IntN(words/2)] = pick().Xor(pick().And(pick()), key).RotL(7).Add(pick(), first[0])
				}
				state[words-1] = state[0]
				random.Shuffle(words, func(i, j int) { state[i], state[j] = state[j], state[i] })
				return state
			})
			f := ir.Finish(b, last...)
			t.Run(fmt.Sprint(name, "/", words), func(t *testing.T) { checkAgainstInterpreter(t, f, features, vector.Lanes) })
		}
	}
}

// Doubling a byte, or its negative, reaches the tracked bound exactly, so every kind of reduction meets its limit.
func TestResiduesAtTheirBounds(t *testing.T) {
	b := ir.NewBuilder()
	var outputs []ir.U32
	x := ir.ToResidue(ir.Regroup[ir.Byte](ir.Inputs[ir.U32](b, 1, ir.PerNonce)...)[0].Or(ir.Const[uint8](b, 0xc0)))
	for _, sum := range []ir.Residue{x, x.Times(-1), x.Times(15), x.Times(-15)} {
		for range 10 {
			for factor := -128; factor <= 128; factor += 3 {
				outputs = append(outputs, sum.Times(factor).Lift())
			}
			sum = sum.Add(sum)
			outputs = append(outputs, sum.Lift())
		}
	}
	f := ir.Finish(b, outputs...)
	for name, features := range supported {
		t.Run(name, func(t *testing.T) { checkAgainstInterpreter(t, f, features, vector.Lanes) })
	}
}

// An outer loop that needs several calls has to carry its state and its place in its tables from one to the next.
func TestLongOuterLoopsAreCutIntoCalls(t *testing.T) {
	b := ir.NewBuilder()
	x := ir.Inputs[ir.U32](b, 16, ir.PerNonce)
	f := ir.Finish(b, ir.Repeat(300, x, func(trip ir.Trip, x []ir.U32) []ir.U32 {
		x[0] = x[0].Add(ir.TripConst(trip, func(i int) uint32 { return uint32(i * i) }))
		return hash.Salsa(40)(x)
	})...)
	for name, features := range supported {
		t.Run(name, func(t *testing.T) {
			checkAgainstInterpreter(t, f, features, 40)
			k, err := vector.NewKernel(f, features.target())
			if err != nil {
				t.Fatal(err)
			}
			if !slices.ContainsFunc(k.Functions, func(f vector.Function) bool { return f.TripsPerCall < f.Trips }) {
				t.Error("no outer loop takes more than one call")
			}
		})
	}
}

func TestHugeMemoryIsRefusedWithItsSize(t *testing.T) {
	b := ir.NewBuilder()
	x := ir.Inputs[ir.U32](b, 1, ir.PerNonce)[0]
	memory := ir.NewScratch[ir.U32](b, 1<<26, 4)
	memory.Store(x.Shr(6), []ir.U32{x, x, x, x})
	_, err := levels["avx2"].compile(ir.Finish(b, memory.Load(x.Shr(6))...))
	if err == nil || !strings.Contains(err.Error(), "8192 MiB") {
		t.Errorf("eight lanes of 1 GiB gave %v", err)
	}
}

// primitiveGraph hashes a message whose every word depends on the nonce.
func primitiveGraph(f hash.Func, words int) *ir.Func {
	b := ir.NewBuilder()
	return ir.Finish(b, ir.Regroup[ir.U32](f(b, ir.Regroup[ir.Byte](ir.Inputs[ir.U32](b, words, ir.PerNonce)...))...)...)
}

func TestPrimitivesGiveKnownAnswers(t *testing.T) {
	// The levels between these differ from them only in instructions that the samples use.
	fullLevels := []string{"avx2", "zen5", "neon", "neon-aes", "neon-sha3"}
	samples := []string{"echo512", "groestl256", "keccak256", "sha256", "shavite512", "simd512", "whirlpool"}
	for name, f := range hash.Primitives {
		rows := vectors.Digests(name)
		known := rows[slices.IndexFunc(rows, func(row vectors.Digest) bool { return len(row.Input) == 64 })]
		graph := primitiveGraph(f, 16)
		for level, features := range supported {
			if !slices.Contains(fullLevels, level) && !slices.Contains(samples, name) {
				continue
			}
			t.Run(level+"/"+name, func(t *testing.T) {
				t.Parallel()
				// The other lanes hash zeros, so that one which strays is noticed.
				const lane = 101
				in, out := make([]vector.Row, 16), make([]vector.Row, len(graph.Outputs))
				for i := range in {
					in[i][lane] = binary.LittleEndian.Uint32(known.Input[4*i:])
				}
				r := newRunner(t, graph, features)
				r.SetJob(nil, nil)
				r.Run(in, out, vector.Lanes)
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

func BenchmarkPrimitives(b *testing.B) {
	for level, features := range supported {
		for _, name := range slices.Sorted(maps.Keys(hash.Primitives)) {
			b.Run(level+"/"+name, func(b *testing.B) {
				graph := primitiveGraph(hash.Primitives[name], 16)
				r, in, out := newRunner(b, graph, features), make([]vector.Row, 16), make([]vector.Row, len(graph.Outputs))
				r.SetJob(nil, nil)
				for b.Loop() {
					r.Run(in, out, vector.Lanes)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*vector.Lanes), "ns/hash")
			})
		}
	}
}
