package gpu

import (
	"bytes"
	"sync"

	"adit/internal/compiler/ptx"
	"adit/internal/device/nvidia/cuda"
)

// A kernel is a unit, loaded on a card.
type kernel struct {
	*ptx.Kernel
	function     cuda.Function
	blocks       int // enough to fill the card once; each block then loops
	tables       cuda.Address
	perBlock     int    // nonces
	scratchBytes uint64 // for a block

	mu     sync.Mutex // slots that resume a kernel launch it from goroutines of their own
	binder *ptx.Binder
	inputs []byte // the job that the binder has
}

func loadKernel(ctx cuda.Context, compiled *module, multiprocessors int) (*kernel, error) {
	if compiled.err != nil {
		return nil, compiled.err
	}
	function, err := compiled.code.Load(ctx, ptx.Entry, compiled.Threads, compiled.SharedBytes)
	if err != nil {
		return nil, err
	}
	k := &kernel{Kernel: compiled.Kernel, function: function, blocks: function.ResidentBlocks * multiprocessors, binder: compiled.NewBinder()}
	k.perBlock, k.scratchBytes = compiled.Threads/compiled.Lanes, uint64(compiled.Threads)*(compiled.Scratch.Bytes()+uint64(compiled.SavedBytes))
	if len(compiled.Tables) == 0 {
		return k, nil
	}
	if k.tables, err = ctx.Allocate(len(compiled.Tables)); err != nil {
		return nil, err
	}
	return k, ctx.Write(k.tables, compiled.Tables)
}

// fitScratch shrinks the grid until its scratch fits in so many bytes, and returns the bytes that it needs.
func (k *kernel) fitScratch(room uint64) uint64 {
	if k.scratchBytes > 0 {
		k.blocks = int(min(uint64(k.blocks), room/k.scratchBytes))
	}
	return uint64(k.blocks) * k.scratchBytes
}

// launch queues the kernel for at most args.Count nonces of a job.
func (k *kernel) launch(ctx cuda.Context, stream cuda.Stream, inputs []byte, args ptx.Arguments) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !bytes.Equal(inputs, k.inputs) {
		k.binder.SetHeader(inputs)
		k.inputs = append(k.inputs[:0], inputs...)
	}
	args.Tables = k.tables
	blocks := (int(args.Count) + k.perBlock - 1) / k.perBlock
	if !k.Filler {
		blocks = min(blocks, k.blocks)
	}
	if k.HighPriority {
		return ctx.LaunchHighPriority(stream, k.function, blocks, k.binder.Parameter(&args))
	}
	return ctx.Launch(stream, k.function, blocks, k.binder.Parameter(&args))
}
