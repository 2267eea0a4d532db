// Package gpusolver solves Equihash on an NVIDIA card, with Wagner's algorithm. docs/equihash.md describes the method.
package gpusolver

import (
	"bytes"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"adit/internal/algo/equihash"
	"adit/internal/compiler/ptx"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/work"
)

const (
	// depth lets one batch fill the gaps between another's kernels. Two tend to end together, so it takes a third to
	// keep the card busy while the host reads.
	depth = 3
	// multiprocessorsPerNonce makes a pass last a few milliseconds on any card.
	multiprocessorsPerNonce = 26
)

// A solver works in passes: one launch of each kernel, for as many nonces as a workspace has room for.
type solver struct {
	ctx        cuda.Context
	layout     *layout
	kernels    []kernel
	job        []byte // the header that the first kernel's binder has, less its nonce
	passNonces int
	idle, busy []*workspace // the oldest batch first
}

type kernel struct {
	function cuda.Function
	binder   *ptx.Binder
}

// A Program is the solver's kernels, for one kind of card.
type Program struct {
	layout  *layout
	kernels []*ptx.Kernel
	modules []*cuda.Module // by kernel
}

// Compile writes the kernels for Zcash's size.
func Compile(target ptx.Target) (*Program, error) {
	l, err := chooseLayout(target)
	if err != nil {
		return nil, err
	}
	return newProgram(target, l), nil
}

func newProgram(target ptx.Target, l *layout) *Program {
	p := &Program{layout: l, kernels: l.kernels(target)}
	for _, k := range p.kernels {
		p.modules = append(p.modules, &cuda.Module{Text: k.Text})
	}
	return p
}

// Load makes a solver, which closes the context at its end.
func (p *Program) Load(ctx cuda.Context, multiprocessors int) (equihash.Solver, error) {
	s := &solver{ctx: ctx, layout: p.layout}
	if err := s.load(p); err != nil {
		return nil, err
	}
	return s, s.allocate(max(multiprocessors/multiprocessorsPerNonce, 1))
}

// load has the driver compile the kernels side by side.
func (s *solver) load(p *Program) error {
	s.kernels = make([]kernel, len(p.kernels))
	var loading errgroup.Group
	for i, k := range p.kernels {
		loading.Go(func() error {
			function, err := p.modules[i].Load(s.ctx, ptx.Entry, k.Threads, k.SharedBytes)
			s.kernels[i] = kernel{function, k.NewBinder()}
			return err
		})
	}
	return loading.Wait()
}

// allocate makes the workspaces, for fewer nonces than are wanted if memory is short.
func (s *solver) allocate(nonces int) error {
	room, err := cuda.UsableBytes(s.ctx)
	if err != nil {
		return err
	}
	for ; depth*workspaceBytes(s.layout, nonces) > room; nonces-- {
		if nonces == 1 {
			return cuda.TooLittleMemory(depth*workspaceBytes(s.layout, 1), room)
		}
	}
	s.passNonces = nonces
	for range depth {
		w, err := newWorkspace(s.ctx, s.layout, nonces)
		if err != nil {
			return err
		}
		s.idle = append(s.idle, w)
	}
	return nil
}

func (s *solver) Shape() (int, uint32) { return depth, uint32(s.passNonces) }

func (s *solver) Start(header []byte, first, count uint32) error {
	w := s.idle[0]
	w.header, w.next, w.left = bytes.Clone(header), first, count
	if err := s.queue(w); err != nil {
		return err
	}
	s.idle, s.busy = s.idle[1:], append(s.busy, w)
	return nil
}

// queue launches the next of a batch's nonces: all of them, unless the batch is far longer than mining asks for.
func (s *solver) queue(w *workspace) error {
	if err := s.ctx.Zero(w.stream, w.trees.Length, 1); err != nil {
		return err
	}
	if job := w.header[:equihash.NonceOffset]; !bytes.Equal(job, s.job) {
		s.kernels[0].binder.SetHeader(w.header)
		s.job = job
	}
	for passes := 0; passes < w.mostPasses && w.left > 0; passes++ {
		if err := s.ctx.Zero(w.stream, w.roots.Length, 1); err != nil {
			return err
		}
		nonces := min(w.left, uint32(s.passNonces))
		args := ptx.Arguments{Scratch: w.layers, First: w.next, Source: w.roots, Sinks: [ptx.MaxArms]ptx.Queue{w.trees}}
		for _, k := range s.kernels {
			if err := s.ctx.Launch(w.stream, k.function, int(nonces)*s.layout.buckets(), k.binder.Parameter(&args)); err != nil {
				return err
			}
		}
		w.next, w.left = w.next+nonces, w.left-nonces
	}
	var err error
	w.treeCount, err = s.ctx.Fetch(w.stream, w.trees.Length, 1)
	return err
}

func (s *solver) Finish() ([]work.Candidate, error) {
	w := s.busy[0]
	s.idle, s.busy = append(s.idle, w), s.busy[1:]
	var solutions []work.Candidate
	for {
		trees, err := s.collect(w)
		if err != nil {
			return nil, err
		}
		solutions = append(solutions, s.layout.Solutions(trees)...)
		if w.left == 0 {
			return solutions, nil
		}
		if err := s.queue(w); err != nil {
			return nil, err
		}
	}
}

// collect waits for what is queued.
func (s *solver) collect(w *workspace) (trees []equihash.Tree, err error) {
	runtime.Gosched() // or the runtime's sysmon preempts this goroutine, and then polls hard for a while
	if err := s.ctx.Wait(w.stream); err != nil || w.treeCount[0] == 0 {
		return nil, err
	}
	words := make([]uint32, int(min(w.treeCount[0], w.trees.Capacity))*s.layout.treeWords())
	if err := s.ctx.Read(words, w.trees.Records); err != nil {
		return nil, err
	}
	for record := range slices.Chunk(words, s.layout.treeWords()) {
		trees = append(trees, equihash.Tree{Nonce: record[0], Indices: record[1:]})
	}
	return trees, nil
}

func (s *solver) Close() error { return s.ctx.Close() }
