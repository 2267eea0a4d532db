package gpu_test

import (
	"errors"
	"sync/atomic"
	"testing"

	"adit/internal/algo/family"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/gpu"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/device/nvidia/cuda/cudatest"
	"adit/internal/work"
)

// An auditedCard keeps its contexts, which count what is done in them.
type auditedCard struct {
	*cudatest.Card
	contexts []*auditedContext
}

type auditedContext struct {
	cuda.Context
	modules, streams, writtenWords atomic.Int64
	closed                         bool
	sticky                         error // fails every wait, as after a fatal error
}

func (c *auditedCard) Open() (cuda.Context, error) {
	ctx, err := c.Card.Open()
	c.contexts = append(c.contexts, &auditedContext{Context: ctx})
	return c.contexts[len(c.contexts)-1], err
}

func (c *auditedContext) Load(image []byte, entry string, threads, sharedBytes int) (cuda.Function, error) {
	c.modules.Add(1)
	return c.Context.Load(image, entry, threads, sharedBytes)
}

func (c *auditedContext) Unload(f cuda.Function) error {
	c.modules.Add(-1)
	return c.Context.Unload(f)
}

func (c *auditedContext) NewStream() (cuda.Stream, error) {
	c.streams.Add(1)
	return c.Context.NewStream()
}

func (c *auditedContext) Write(to cuda.Address, words []uint32) error {
	c.writtenWords.Add(int64(len(words)))
	return c.Context.Write(to, words)
}

func (c *auditedContext) Wait(s cuda.Stream) error { return errors.Join(c.sticky, c.Context.Wait(s)) }

func (c *auditedContext) Close() error {
	c.closed = true
	return c.Context.Close()
}

func load(t *testing.T, d device.Device, p family.Program) device.Searcher {
	t.Helper()
	s, err := d.Load(p)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// mineBriefly loads a program, checks a few nonces and closes the searcher.
func mineBriefly(t *testing.T, d device.Device, p family.Program) {
	t.Helper()
	s := load(t, d, p)
	expectAsOnTheCPU(t, s, p, p.Sample(), 4)
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestTheContextAndTheDatasetOutlastAProgram(t *testing.T) {
	t.Parallel()
	card, a := &auditedCard{Card: emulated(2)}, devicetest.Algorithm(t, "wildkeccak")
	d := gpu.New(0, card)
	longer, err := a.Program(work.Header{Bytes: make([]byte, 82)})
	if err != nil || longer == a.Usual() {
		t.Fatalf("a longer blob should need another program: %v", err)
	}
	mineBriefly(t, d, a.Usual())
	ctx := card.contexts[0]
	once := ctx.writtenWords.Load()
	for _, p := range []family.Program{longer, devicetest.Chain(t, "blake2s"), a.Usual()} {
		mineBriefly(t, d, p)
	}
	if len(card.contexts) != 1 || ctx.closed {
		t.Errorf("%d contexts; the first is closed: %t", len(card.contexts), ctx.closed)
	}
	if now := ctx.writtenWords.Load(); once < int64(8*a.Sample().Dataset.Entries()) || now != once {
		t.Errorf("%d words were copied for the first program, and %d in all", once, now)
	}
	if err := d.Reset(); err != nil || !ctx.closed {
		t.Errorf("a reset left the context open, or failed: %v", err)
	}
}

func TestChangesOfProgramLeakNothing(t *testing.T) {
	t.Parallel()
	card := &auditedCard{Card: emulated(2)}
	d := gpu.New(0, card)
	// Between them they have tables, queues of digests, scratch and a solver's workspaces.
	for _, name := range []string{"quark", "scrypt-jane:4"} {
		mineBriefly(t, d, devicetest.Chain(t, name))
	}
	if err := load(t, d, devicetest.Algorithm(t, "equihash").Usual()).Close(); err != nil {
		t.Fatal(err)
	}
	ctx := card.contexts[0]
	streams := ctx.streams.Load()
	for i := range 200 {
		mineBriefly(t, d, devicetest.Chain(t, []string{"blake2s", "vanilla"}[i%2]))
		free, err := ctx.FreeBytes()
		if err != nil || free != card.MemoryBytes || ctx.modules.Load() != 0 || ctx.streams.Load() != streams || len(card.contexts) != 1 {
			t.Fatalf("change %d left %d bytes, %d modules, %d streams and %d contexts: %v",
				i, card.MemoryBytes-free, ctx.modules.Load(), ctx.streams.Load(), len(card.contexts), err)
		}
	}
}

func TestAFaultOrAHangCostsTheContext(t *testing.T) {
	p := devicetest.Chain(t, "wildkeccak")
	for _, hangs := range []bool{false, true} {
		card := &auditedCard{Card: emulated(2)}
		d := gpu.New(0, card)
		struck := load(t, d, p)
		expectAsOnTheCPU(t, struck, p, p.Sample(), 4)
		card.contexts[0].sticky = errors.New("illegal address")
		if hangs { // the next load does not wait for the searcher that hangs
			d.Interrupt()
			mineBriefly(t, d, p)
		}
		if err := struck.Close(); err != nil {
			t.Error(err)
		}
		mineBriefly(t, d, p) // the emulator faults if the dataset was not copied again
		if len(card.contexts) != 2 || !card.contexts[0].closed || card.contexts[1].closed {
			t.Errorf("hangs: %t; %d contexts, of which only the first should be closed", hangs, len(card.contexts))
		}
	}
}
