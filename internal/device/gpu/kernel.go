package gpu

import (
	"bytes"
	"errors"

	"adit/internal/cuda"
	"adit/internal/ptx"
)

// A kernel is a unit, loaded on a card.
type kernel struct {
	function cuda.Function
	blocks   int // enough to fill the card once; each block then loops
	tables   cuda.Address
	binder   *ptx.Binder
	header   []byte // the one that the binder has
}

func loadKernel(ctx cuda.Context, compiled *ptx.Kernel, multiprocessors int) (*kernel, error) {
	function, err := ctx.Load(compiled.Text, ptx.Entry, compiled.Threads, compiled.SharedBytes)
	if err != nil {
		return nil, err
	}
	if function.ResidentBlocks == 0 {
		return nil, errors.New("a kernel's block does not fit on the card")
	}
	k := &kernel{function: function, blocks: function.ResidentBlocks * multiprocessors, binder: compiled.NewBinder()}
	if len(compiled.Tables) == 0 {
		return k, nil
	}
	if k.tables, err = ctx.Allocate(len(compiled.Tables)); err != nil {
		return nil, err
	}
	return k, ctx.Write(k.tables, compiled.Tables)
}

// threads is how many nonces the card hashes at once.
func (k *kernel) threads() int { return k.blocks * k.function.Threads }

// launch queues the kernel for at most args.Count nonces of a header.
func (k *kernel) launch(ctx cuda.Context, stream cuda.Stream, header []byte, args ptx.Arguments) error {
	if !bytes.Equal(header, k.header) {
		k.binder.SetHeader(header)
		k.header = append(k.header[:0], header...)
	}
	args.Tables = k.tables
	blocks := min(k.blocks, (int(args.Count)+k.function.Threads-1)/k.function.Threads)
	return ctx.Launch(stream, k.function, blocks, k.binder.Parameter(&args))
}
