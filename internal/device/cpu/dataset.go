package cpu

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"adit/internal/compiler/execmem"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
	"adit/internal/device"
)

// A datasetStore makes datasets from their recipes, and holds the latest from one program to the next.
type datasetStore struct {
	threads int
	path    Path

	mu         sync.Mutex // held while a dataset is made
	held       *madeDataset
	untilReset context.Context

	resetting sync.Mutex
	stop      context.CancelFunc // ends untilReset
}

func newDatasetStore(threads int, path Path) *datasetStore {
	s := &datasetStore{threads: threads, path: path}
	s.untilReset, s.stop = context.WithCancel(context.Background())
	return s
}

// A madeDataset has its words outside Go's heap, where they would let as much garbage pile up.
type madeDataset struct {
	ir.Dataset
	name    string // its recipe's
	memory  *execmem.Data
	readers sync.WaitGroup
}

var errReset = errors.New("the CPU was reset")

// acquire returns a recipe's dataset, which it first makes if need be. That may take minutes, unless ctx ends or the
// store is reset. The dataset is valid until the caller releases it.
func (s *datasetStore) acquire(ctx context.Context, d *ir.Dataset) (*madeDataset, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == nil || s.held.name != d.Recipe.Name {
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		defer context.AfterFunc(s.untilReset, func() { stop(errReset) })()
		s.free()
		made, err := s.make(ctx, d)
		if err != nil {
			return nil, err
		}
		s.held = made
	}
	s.held.readers.Add(1)
	return s.held, nil
}

func (d *madeDataset) release() { d.readers.Done() }

// reset stops what is being made, and frees what is held. Any goroutine may call it.
func (s *datasetStore) reset() {
	s.resetting.Lock()
	defer s.resetting.Unlock()
	s.stop()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free()
	s.untilReset, s.stop = context.WithCancel(context.Background())
}

// free lets the ranges that read the dataset end first.
func (s *datasetStore) free() {
	if s.held != nil {
		s.held.readers.Wait()
		s.held.memory.Close()
		s.held = nil
	}
}

func (s *datasetStore) make(ctx context.Context, d *ir.Dataset) (*madeDataset, error) {
	name, size := d.Recipe.Name, d.Bytes()
	spare, err := spareMemory()
	if err != nil {
		return nil, err
	}
	tooSmall := fmt.Errorf("%w: %s needs %d MiB", device.ErrTooSmall, name, (size-1)>>20+1)
	if size > spare {
		return nil, fmt.Errorf("%w, and %d MiB can be had", tooSmall, spare>>20)
	}
	memory, err := execmem.NewData(int(size) + vector.ChunkBytes) // a fetch may read on to the end of its chunk
	if err != nil {
		return nil, fmt.Errorf("%w: %w", tooSmall, err)
	}
	words := unsafe.Slice((*uint32)(unsafe.Pointer(&memory.Bytes[0])), size/4)
	if err := s.generate(ctx, d, words); err != nil {
		memory.Close()
		return nil, fmt.Errorf("making %s: %w", name, err)
	}
	return &madeDataset{Dataset: ir.Dataset{Words: words, Params: d.Params}, name: name, memory: memory}, nil
}

// generateLanes are few enough that even the interpreter soon sees that it must stop.
const generateLanes = vector.InterpreterLanes

// generate fills in a dataset's words, on all threads.
func (s *datasetStore) generate(ctx context.Context, d *ir.Dataset, words []uint32) error {
	light := make(chan *ir.Dataset, 1)
	go func() { light <- d.Light() }() // it takes seconds, and cannot be stopped
	program, err := s.path.compile(d.Recipe.Graph(false))
	if err != nil {
		return err
	}
	defer program.Close()
	var source *ir.Dataset
	select {
	case source = <-light:
	case <-ctx.Done():
		return context.Cause(ctx)
	}

	var taken atomic.Uint64 // entries
	threads, ctx := errgroup.WithContext(ctx)
	for range s.threads {
		threads.Go(func() error {
			var scratch vector.Scratch
			defer scratch.Close()
			runner, err := program.NewRunner(&scratch)
			if err != nil {
				return err
			}
			params := make([]uint64, len(d.Params))
			for i, word := range d.Params {
				params[i] = uint64(word)
			}
			runner.SetJob(params, source)
			return fillEntries(ctx, runner, d.Recipe, &taken, words)
		})
	}
	return threads.Wait()
}

// fillEntries takes batches of entries until none is left.
func fillEntries(ctx context.Context, runner vector.Runner, r *ir.Recipe, taken *atomic.Uint64, words []uint32) error {
	in, out := make([]vector.Row, 1), make([]vector.Row, r.EntryWords)
	for ctx.Err() == nil {
		first := taken.Add(generateLanes) - generateLanes
		if first >= uint64(r.Entries) {
			return nil
		}
		lanes := int(min(generateLanes, uint64(r.Entries)-first))
		countFrom(&in[0], uint32(first))
		runner.Run(in, out, lanes)
		for lane := range lanes {
			entry := words[(int(first)+lane)*r.EntryWords:]
			for i := range out {
				entry[i] = out[i][lane]
			}
		}
	}
	return context.Cause(ctx)
}
