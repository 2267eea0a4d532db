package ptx_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/irtest"
	"adit/internal/compiler/ptx"
	"adit/internal/device/nvidia/cuda/cudatest"
)

const outputs = 4

func TestRandomProgramsRunInTheEmulator(t *testing.T) {
	for seed := range uint64(100) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			target := ptx.Target{SM: 75 - 14*int(seed%2), SharedBytes: (160 + 96*int(seed%3)) << 10, MemoryBound: seed%4 == 0}
			target.SlowDot, target.SlowFloats, target.OnePipe = seed%5 == 0, seed%7 == 0, seed%4 == 1
			choice := ptx.Choices[seed%uint64(len(ptx.Choices))]
			if n := int(seed) / len(ptx.Choices); n < len(choice.Alternatives) && choice.Name != "table size" { // which may not fit
				choice.Alternatives[n](&target.Tuning)
			}
			expectAsInterpreted(t, irtest.Random(seed, outputs), target, seed)
		})
	}
}

// These programs have too much scratch for shared memory.
func TestRandomProgramsResumeAtAnyStep(t *testing.T) {
	resumable := 0
	for seed := range uint64(200) {
		if f := irtest.Random(seed, outputs); f.ScratchBytes() > 2<<10 {
			target := ptx.Target{SM: 75, SharedBytes: 64 << 10, LongHash: 1}
			resumable += min(expectAsInterpreted(t, f, target, seed).Steps, 1)
		}
	}
	if resumable < 5 {
		t.Errorf("only %d kernels are resumable", resumable)
	}
}

// Two of the words start as the greatest and the least, and the products of others need rounding in every way.
func TestRotationsByDoubles(t *testing.T) {
	for distance := 1; distance < 32; distance++ {
		b := ir.NewBuilder()
		ir.Inputs[ir.U32](b, irtest.JobWords, ir.PerJob)
		nonce := ir.Inputs[ir.U32](b, 1, ir.PerNonce)[0]
		few := nonce.And(nonce.Const(31))
		words := ir.Repeat(701, []ir.U32{few.Not(), few, nonce, nonce.Not()}, func(_ ir.Trip, x []ir.U32) []ir.U32 {
			for i := 0; i < outputs; i += 2 {
				x[i], x[i+1] = x[i+1].RotL(distance).Xor(x[i].Add(x[i].Const(1))), x[i].RotL(distance).Xor(x[i+1].Add(x[i].Const(3)))
			}
			return x
		})
		k := expectAsInterpreted(t, ir.Finish(b, words...), ptx.Target{SM: 75, Speeds: ptx.Speeds{FastDoubles: true}}, uint64(distance))
		if used := strings.Contains(k.Text, "mul.rz.f64"); used != (distance <= 21) {
			t.Errorf("a rotation by %d uses doubles: %v", distance, used)
		}
	}
}

func expectAsInterpreted(t *testing.T, f *ir.Func, target ptx.Target, seed uint64) *ptx.Kernel {
	t.Helper()
	inputs := irtest.Inputs(f, seed)
	var header []byte
	for _, word := range inputs[:irtest.JobWords] {
		header = binary.LittleEndian.AppendUint32(header, uint32(word[0]))
	}
	nonces := inputs[irtest.JobWords]
	for lane := range nonces {
		nonces[lane] = nonces[0]&^31 + uint64(lane)
	}
	k, err := ptx.Compile(f, ptx.Exit{Arms: 1}, target)
	if err != nil {
		t.Fatal(err)
	}

	tile := make([]uint32, (1+outputs)*irtest.Lanes)
	if err := launch(k, header, uint32(nonces[0]), tile); err != nil {
		t.Fatal(err)
	}
	for w, want := range append([][]uint64{nonces}, irtest.Run(f, inputs)...) {
		for lane, got := range tile[w*irtest.Lanes:][:irtest.Lanes] {
			if uint64(got) != want[lane] {
				t.Fatalf("word %d of record %d is %#x, want %#x", w, lane, got, want[lane])
			}
		}
	}
	return k
}

// launch hashes one warp's worth of nonces, and reads the tile of records that they leave.
func launch(k *ptx.Kernel, header []byte, first uint32, tile []uint32) error {
	ctx, openErr := cudatest.NewCard(75, k.SharedBytes).Open()
	function, loadErr := ctx.Load([]byte(k.Text), ptx.Entry, k.Threads, k.SharedBytes)
	memory, allocateErr := ctx.Allocate(len(k.Tables) + 1 + len(tile))
	scratch, scratchErr := ctx.Allocate(1 + k.Threads*(int(k.Scratch.Bytes())+k.SavedBytes)/4)
	dataset, datasetErr := ctx.Allocate(len(irtest.Dataset.Words))
	stream, streamErr := ctx.NewStream()
	if err := cmp.Or(openErr, loadErr, allocateErr, scratchErr, datasetErr, streamErr); err != nil {
		return err
	}
	length := memory + 4*uint64(len(k.Tables))
	args := ptx.Arguments{Tables: memory, Scratch: scratch, Dataset: dataset, First: first, Count: irtest.Lanes}
	args.Sinks[0] = ptx.Queue{Length: length, Records: length + 4, Capacity: irtest.Lanes, TileBytes: ptx.TileBytes(1 + outputs)}
	binder := k.NewBinder()
	binder.SetHeader(header)
	err := cmp.Or(ctx.Write(memory, k.Tables), ctx.Write(dataset, irtest.Dataset.Words), ctx.Zero(stream, length, 1))
	for int(args.Until) < max(k.Steps, 1) { // launches of one to three steps
		args.From, args.Until = args.Until, min(args.Until+1+(first/32+args.Until)%3, uint32(max(k.Steps, 1)))
		err = cmp.Or(err, ctx.Launch(stream, function, 1, binder.Parameter(&args)))
	}
	return cmp.Or(err, ctx.Wait(stream), ctx.Read(tile, length+4))
}
