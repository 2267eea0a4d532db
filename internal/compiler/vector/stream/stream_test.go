package stream_test

import (
	"errors"
	"flag"
	"fmt"
	"testing"

	"adit/internal/compiler/arm64"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/irtest"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/vector/stream"
	"adit/internal/compiler/x86"
)

var programs = flag.Uint64("programs", 48, "how many random programs to try")

type compiler func(*ir.Func, stream.Options) (vector.Program, error)

// compilers has one for each level that this machine can run.
func compilers() (all []compiler) {
	for _, features := range []x86.Features{x86.AVX2, x86.AVX2 | x86.VAES, x86.AVX2 | x86.AVX512, x86.AVX2 | x86.VAES | x86.AVX512} {
		if x86.Detect().Has(features) {
			all = append(all, func(f *ir.Func, o stream.Options) (vector.Program, error) { return x86.CompileStreams(f, features, o) })
		}
	}
	for _, features := range []arm64.Features{arm64.NEON, arm64.NEON | arm64.AES, arm64.NEON | arm64.AES | arm64.SHA3} {
		if arm64.Detect().Has(features) {
			all = append(all, func(f *ir.Func, o stream.Options) (vector.Program, error) {
				return arm64.CompileStreams(f, features, o)
			})
		}
	}
	return all
}

func TestRandomProgramsAgreeWithTheInterpreter(t *testing.T) {
	levels := compilers()
	if len(levels) == 0 {
		t.Skip("streams need AVX2 or NEON")
	}
	for seed := range *programs {
		if testing.Short() && seed%7 != 0 {
			continue
		}
		f := irtest.RandomRows(seed)
		if err := f.Check(); err != nil {
			t.Fatal(err)
		}
		inputs := irtest.Inputs(f, seed)
		want := irtest.Run(f, inputs)
		for level, compile := range levels {
			streams := stream.Counts[(int(seed/4)+level)%len(stream.Counts)]
			t.Run(fmt.Sprintf("%d/%d/%d", seed, level, streams), func(t *testing.T) { check(t, f, compile, streams, inputs, want) })
		}
	}
}

// check leaves the last streams without a nonce.
func check(t *testing.T, f *ir.Func, compile compiler, streams int, inputs, want [][]uint64) {
	const lanes = 11
	p, err := compile(f, stream.Options{Counts: []int{streams}, Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	var scratch vector.Scratch
	defer scratch.Close()
	r, err := p.NewRunner(&scratch)
	if err != nil {
		t.Fatal(err)
	}
	in, out := make([]vector.Row, len(inputs)-1), make([]vector.Row, len(want))
	for i := range in {
		for lane := range lanes {
			in[i][lane] = uint32(inputs[i+1][lane])
		}
	}
	r.SetJob(inputs[0][:1], nil)
	r.Run(in, out, lanes)
	for i := range out {
		for lane, x := range want[i][:lanes] {
			if got := out[i][lane]; uint64(got) != x {
				t.Fatalf("output %d of lane %d is %#x, want %#x", i, lane, got, x)
			}
		}
	}
}

func TestOperationsOnBytesAreRefused(t *testing.T) {
	b := ir.NewBuilder()
	bytes := ir.Regroup[ir.Byte](ir.Inputs[ir.U32](b, 1, ir.PerNonce)...)
	bytes[1] = ir.AESSBox.Of(bytes[1])
	_, err := x86.CompileStreams(ir.Finish(b, ir.Regroup[ir.U32](bytes...)...), x86.AVX2, stream.Options{Counts: []int{1}})
	if !errors.Is(err, stream.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}
