package gpu

import (
	"bytes"
	"sync"

	"adit/internal/algo/chain"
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
	chain        *chain.Chain

	mu     sync.Mutex // slots that resume a kernel launch it from goroutines of their own
	binder *ptx.Binder
	header []byte // the one that the binder has
}

func loadKernel(ctx cuda.Context, c *chain.Chain, compiled *module, multiprocessors int) (*kernel, error) {
	function, err := compiled.code.Load(ctx, ptx.Entry, compiled.Threads, compiled.SharedBytes)
	if err != nil {
		return nil, err
	}
	k := &kernel{Kernel: compiled.Kernel, function: function, blocks: function.ResidentBlocks * multiprocessors, chain: c, binder: compiled.NewBinder()}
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

// launch queues the kernel for at most args.Count nonces of a header.
func (k *kernel) launch(ctx cuda.Context, stream cuda.Stream, header []byte, args ptx.Arguments) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !bytes.Equal(header, k.header) {
		k.binder.SetHeader(k.chain.Aligned(header))
		k.header = append(k.header[:0], header...)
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
