package ptx

import (
	"errors"
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// fullSMThreads is the fewest threads that use all four warp schedulers of an SM.
const fullSMThreads = 4 * ir.WarpLanes

// A scratch writes the loads and stores of a kernel's memory. A store returns nothing.
type scratch interface {
	access(g *graphWriter, n *ir.Node) []Operand
}

// PrefersSpread reports whether a graph would run faster with each ir.Row spread over four lanes. It would if its scratch
// leaves an SM too few threads, and a quarter of that scratch leaves at least a warp. It also would if a loop over the
// scratch needs more registers than a thread has, or if it could then keep the scratch's head on chip.
func (t Target) PrefersSpread(f *ir.Func) bool {
	const threadRegisters = 255
	threads := t.threadsOnChip(f)
	return threads < fullSMThreads && threads*ir.RowLength >= ir.WarpLanes ||
		f.ScratchBytes() > 0 && liveInLoops(f) > threadRegisters || slices.ContainsFunc(f.Memories(), t.headFits)
}

// threadsOnChip is how many threads have room in shared memory for a graph's scratch, or 0 if it has none.
func (t Target) threadsOnChip(f *ir.Func) int {
	memories := f.Memories()
	if t.Tuning.GlobalScratch || len(memories) == 0 || memories[0].Head > 0 { // only a head goes on chip
		return 0
	}
	return int(uint64(t.SharedBytes) / memories[0].Bytes())
}

// scratchOnChip reports whether a graph's scratch lies in shared memory: whether a warp's worth fits there.
func (t Target) scratchOnChip(f *ir.Func) bool { return t.threadsOnChip(f) >= ir.WarpLanes }

// allocateScratch puts a kernel's scratch in shared or global memory, and sizes the block to suit.
func (kw *kernelWriter) allocateScratch(body *ir.Func) error {
	memories := body.Memories()
	switch {
	case len(memories) == 0:
		return nil
	case len(memories) > 1:
		return errors.New("a kernel can have only one shape of scratch")
	}
	if !kw.target.scratchOnChip(body) {
		kw.kernel.Threads, kw.kernel.Scratch = ScratchThreads, memories[0]
		switch m, spread := memories[0], kw.kernel.Lanes > 1; {
		case spread && m.Head > 0:
			kw.scratch = kw.newHeadedScratch(m)
		case !spread && m.Width > 1 && ir.WarpLanes%m.Width == 0:
			kw.scratch = kw.newStagedScratch(m)
		default:
			kw.scratch = kw.newGlobalScratch(m)
		}
		return nil
	}
	threads := (kw.target.SharedBytes - kw.kernel.SharedBytes) / int(memories[0].Bytes())
	if threads < ir.WarpLanes {
		return ErrSharedMemory
	}
	kw.scratch = kw.newSharedScratch(memories[0], threads)
	return nil
}

// reserveShared adds to the block's shared memory, and returns the address of the new part.
func (kw *kernelWriter) reserveShared(bytes int) Operand {
	start := kw.prologue.Op("add.u32", kw.prologue.Op("mov.u32", "tables"), Number(kw.kernel.SharedBytes))
	kw.kernel.SharedBytes += bytes
	return start
}

// A sharedScratch interleaves the threads' elements, so that there is no bank conflict whichever cells they access.
type sharedScratch struct {
	own    Operand // the address of the thread's first element
	stride int     // between its elements
}

func (kw *kernelWriter) newSharedScratch(m ir.Memory, maxThreads int) *sharedScratch {
	k, p := kw.kernel, kw.prologue
	step := fullSMThreads // a scheduler with one warp more than the others would hold up the block
	if maxThreads < fullSMThreads {
		step = ir.WarpLanes / k.Lanes // a spread warp waits for each result, so even a part of one is a gain
	}
	k.Threads = min(k.Threads, maxThreads-maxThreads%step)
	own := p.Op("mad.lo.u32", p.Op("mov.u32", "%tid.x"), Number(m.Type.Size()), kw.reserveShared(k.Threads*int(m.Bytes())))
	return &sharedScratch{own, k.Threads * m.Type.Size()}
}

func (s *sharedScratch) access(g *graphWriter, n *ir.Node) []Operand {
	cellPitch := s.stride * int(n.Memory.Width)
	cell, offset := g.splitCell(n, cellPitch, s.stride)
	base := g.Op("mad.lo.u32", g.wordsOf(cell)[0], Number(cellPitch), s.own)
	switch n.Op {
	case ir.OpLoad:
		return g.LoadWords("shared", wordsIn(n.Type), At(base, offset))
	case ir.OpStore:
		g.StoreWords("shared", At(base, offset), g.wordsOf(n.Args[2]))
	case ir.OpXorStore:
		for i, word := range g.wordsOf(n.Args[2]) {
			g.Do("red.shared.xor.b32", At(base, offset+4*i), word)
		}
	}
	return nil
}

// splitCell gives an access as a cell and an offset in bytes. With the constant term of the cell in that offset, ptxas
// can tell which accesses never alias.
func (g *graphWriter) splitCell(n *ir.Node, cellPitch, elementPitch int) (cell ir.Value, offset int) {
	const reach = 1 << 23 // of an instruction's offset
	v, offset := n.Cell(), int(n.Imm)*elementPitch
	if sum := &g.f.Nodes[v]; sum.Op == ir.OpAdd {
		if c, ok := g.f.Const(sum.Args[1]); ok && c < uint64(min(int(n.Memory.Cells), reach/cellPitch)) {
			v, offset = sum.Args[0], offset+int(c)*cellPitch
		}
	}
	return v, offset
}

// xorInPlace turns a load, xor and store of one element into red.shared.xor, which spares the ALU.
func (t Target) xorInPlace(f *ir.Func) *ir.Func {
	if !t.scratchOnChip(f) {
		return f
	}
	return opt.Lower(f, func(e *opt.Emitter, n ir.Node) ir.Value {
		if n.Op == ir.OpStore && e.F.Nodes[n.Args[2]].Op == ir.OpXor {
			terms := e.F.Nodes[n.Args[2]].Args
			if i := slices.IndexFunc(terms, func(v ir.Value) bool { return replaces(e.F, &n, &e.F.Nodes[v]) }); i >= 0 {
				n.Op, n.Args[2] = ir.OpXorStore, terms[1-i]
			}
		}
		return e.Emit(n)
	})
}

// replaces reports whether a store overwrites the element that a load read, with no store to it in between.
func replaces(f *ir.Func, store, load *ir.Node) bool {
	if load.Op != ir.OpLoad || load.Cell() != store.Cell() || load.Imm != store.Imm {
		return false
	}
	for contents := store.Args[0]; contents != load.Args[0]; contents = f.Nodes[contents].Args[0] {
		if between := &f.Nodes[contents]; !between.Op.Accesses() || between.Imm == store.Imm {
			return false
		}
	}
	return true
}
