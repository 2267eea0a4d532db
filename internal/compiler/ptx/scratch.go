package ptx

import (
	"errors"
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// fullWidth is the fewest threads that use all four quarters of a multiprocessor.
const fullWidth = 4 * ir.WarpLanes

// A scratch writes the loads and stores of a kernel's memory. A store returns nothing.
type scratch interface {
	access(g *graphWriter, n *ir.Node) []operand
}

// PrefersSpread reports whether a graph would run faster with its rows across lanes, if it has rows: whether its
// scratch leaves too few threads for a multiprocessor, and a quarter of it leaves some.
func (t Target) PrefersSpread(f *ir.Func) bool {
	threads := t.threadsOnChip(f)
	return threads < fullWidth && threads*ir.RowLength >= ir.WarpLanes
}

// threadsOnChip is how many threads have room in shared memory for a graph's scratch, or 0 if it has none.
func (t Target) threadsOnChip(f *ir.Func) int {
	for _, m := range f.Memories() {
		return int(uint64(t.SharedBytes) / m.Bytes())
	}
	return 0
}

// scratchOnChip reports whether a graph's scratch lies in shared memory: whether a warp's worth fits there.
func (t Target) scratchOnChip(f *ir.Func) bool { return t.threadsOnChip(f) >= ir.WarpLanes }

// placeScratch gives a kernel's memory its place, and sizes the block to suit.
func (f *frame) placeScratch(body *ir.Func) (err error) {
	memories := body.Memories()
	switch {
	case len(memories) == 0:
		return nil
	case len(memories) > 1:
		return errors.New("a kernel can have only one shape of scratch")
	}
	if !f.target.scratchOnChip(body) {
		f.scratch, err = f.newGlobalScratch(memories[0])
		return err
	}
	threads := (f.target.SharedBytes - f.kernel.SharedBytes) / int(memories[0].Bytes())
	if threads < ir.WarpLanes {
		return ErrSharedMemory
	}
	f.scratch = f.newSharedScratch(memories[0], threads)
	return nil
}

// reserveShared adds to the block's shared memory, and returns the address of the new part.
func (f *frame) reserveShared(bytes int) operand {
	start := f.prologue.op("add.u32", f.prologue.op("mov.u32", "tables"), number(f.kernel.SharedBytes))
	f.kernel.SharedBytes += bytes
	return start
}

// A sharedScratch lies element by element across the block, so that no choice of cells makes a conflict.
type sharedScratch struct {
	own    operand // the address of the thread's first element
	stride int     // between its elements
}

func (f *frame) newSharedScratch(m ir.Memory, mostThreads int) *sharedScratch {
	k, p := f.kernel, f.prologue
	if k.Threads = min(k.Threads, mostThreads&^(ir.WarpLanes-1)); k.Threads > fullWidth {
		k.Threads &^= fullWidth - 1
	}
	own := p.op("mad.lo.u32", p.op("mov.u32", "%tid.x"), number(m.Type.Size()), f.reserveShared(k.Threads*int(m.Bytes())))
	return &sharedScratch{own, k.Threads * m.Type.Size()}
}

func (s *sharedScratch) access(g *graphWriter, n *ir.Node) []operand {
	cell, element, width := n.Args[1], int(n.Imm), int(n.Memory.Width)
	// With the constant part of a cell's number in the instruction, ptxas can tell which accesses never meet.
	if sum := &g.f.Nodes[cell]; sum.Op == ir.OpAdd {
		if c, ok := g.f.Const(sum.Args[1]); ok && c < uint64(n.Memory.Cells) {
			cell, element = sum.Args[0], element+int(c)*width
		}
	}
	base, offset := g.op("mad.lo.u32", g.wordsOf(cell)[0], number(s.stride*width), s.own), element*s.stride
	switch n.Op {
	case ir.OpLoad:
		return g.loadWords("shared", wordsIn(n.Type), at(base, offset))
	case ir.OpStore:
		g.storeWords("shared", at(base, offset), g.wordsOf(n.Args[2]))
	default:
		for i, word := range g.wordsOf(n.Args[2]) {
			g.do("red.shared.xor.b32", at(base, offset+4*i), word)
		}
	}
	return nil
}

// xorInPlace leaves it to shared memory's own logic to xor a value into an element, which spares the ALU.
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

// replaces reports whether a store overwrites just the value that a load gave.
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
