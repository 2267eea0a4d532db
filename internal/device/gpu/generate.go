package gpu

import (
	"encoding/binary"
	"errors"

	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/ptx"
	"adit/internal/device"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/work"
)

const (
	// A dataset is made in so many launches, each of a few milliseconds on a fast card and a tenth of a second on a slow one.
	buildLaunches = 512
	// launchesPerWait keeps the driver answering, which the watchdog takes as progress.
	launchesPerWait = 16
)

// A build is a dataset that the card is making.
type build struct {
	kernel *kernel
	params []byte
	source cuda.Address // 0 if there is none
	next   uint32       // the first entry that has not been queued
	end    uint32
}

// A generatorKey is a generator for one kind of card.
type generatorKey struct {
	*ir.Generator
	kind
}

// generators are few, so all are kept.
var generators family.Cache[generatorKey, *module]

func generatorFor(g *ir.Generator, k kind) *module {
	k.target.MemoryBound = true
	return generators.Get(generatorKey{g, k}, func() *module {
		return newModule(func() (*ptx.Kernel, error) { return ptx.Compile(g.Graph(true), ptx.Exit{Entry: true}, k.target) })
	})
}

func (c *cardContext) loadGenerator(g *ir.Generator) (err error) {
	if c.generators[g] == nil {
		c.generators[g], err = loadKernel(c.Context, generatorFor(g, c.kind), c.multiprocessors)
	}
	return err
}

func (c *cardContext) newBuild(d *ir.Dataset) (b *build, err error) {
	g := d.Recipe.Generator
	if err := c.loadGenerator(g); err != nil { // one that is built ahead may be another program's
		return nil, err
	}
	if c.buildStream == nil {
		stream, err := c.NewStream()
		if err != nil {
			return nil, err
		}
		c.buildStream = &stream
	}
	b = &build{kernel: c.generators[g], end: d.Recipe.Entries}
	b.params, _ = binary.Append(nil, binary.LittleEndian, d.Params) // words always encode
	if source := d.Light(); source != nil {
		b.source, err = c.upload(source.Words)
	}
	return b, err
}

// advance queues one more launch of a build, if it needs any.
func (c *cardContext) advance(d *dataset) error {
	b := d.build
	if b == nil || b.next == b.end {
		return nil
	}
	grid := uint32(b.kernel.blocks * b.kernel.perBlock)
	args := ptx.Arguments{Scratch: d.address, Dataset: b.source, First: b.next, Count: min((b.end/buildLaunches/grid+1)*grid, b.end-b.next)}
	b.next += args.Count
	return b.kernel.launch(c, *c.buildStream, b.params, args)
}

func (c *cardContext) finishBuild(d *dataset) error {
	for launch := 1; d.build.next < d.build.end; launch++ {
		err := c.advance(d)
		if err == nil && launch%launchesPerWait == 0 {
			err = c.Wait(*c.buildStream)
		}
		if err != nil {
			return err
		}
	}
	return c.endBuild(d)
}

// endBuild waits for what is queued of a dataset, and frees its source.
func (c *cardContext) endBuild(d *dataset) error {
	b := d.build
	if b == nil {
		return nil
	}
	d.build = nil
	if err := c.Wait(*c.buildStream); err != nil || b.source == 0 {
		return err
	}
	return c.Free(b.source)
}

// buildAhead goes on with the dataset that Prepare named, by one launch. Hashing waits for memory and leaves the
// arithmetic units half idle, so the two overlap.
func (c *cardContext) buildAhead() error {
	d := c.upcoming.Load()
	if d == nil {
		return nil
	}
	held, err := c.find(d, 1)
	if errors.Is(err, device.ErrTooSmall) || err == nil && (held.build == nil || held.build.next == held.build.end) {
		c.upcoming.CompareAndSwap(d, nil)
		return nil
	}
	if err != nil {
		return err
	}
	return c.advance(held)
}

// Prepare implements device.Preparer. It needs a context, so it does nothing before the first Load.
func (d *Device) Prepare(p family.Program, h work.Header) {
	c, isChain := p.(*chain.Chain)
	ctx := d.context.Load()
	if !isChain || ctx == nil {
		return
	}
	code, _ := d.cache.compile(p, ctx.kind) // a chain always starts to compile
	compileImages(ctx, code.(*program))
	if dataset := c.DatasetFor(h); dataset != nil && dataset.Recipe != nil {
		dataset.Light()
		ctx.upcoming.Store(dataset)
	}
}
