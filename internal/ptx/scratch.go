package ptx

import (
	"errors"

	"adit/internal/ir"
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

// placeScratch puts a kernel's memory on the chip if a warp's worth fits there, and sizes the block to suit.
func (f *frame) placeScratch(memories []ir.Memory) (err error) {
	switch {
	case len(memories) == 0:
		return nil
	case len(memories) > 1:
		return errors.New("a kernel can have only one shape of scratch")
	}
	if threads := int(uint64(f.target.SharedBytes-f.kernel.SharedBytes) / memories[0].Bytes()); threads >= ir.WarpLanes {
		f.scratch = f.newSharedScratch(memories[0], threads)
	} else {
		f.scratch, err = f.newGlobalScratch(memories[0])
	}
	return err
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
	address := at(g.op("mad.lo.u32", g.wordsOf(cell)[0], number(s.stride*width), s.own), element*s.stride)
	if n.Op == ir.OpLoad {
		return g.loadWords("shared", wordsIn(n.Type), address)
	}
	g.storeWords("shared", address, g.wordsOf(n.Args[2]))
	return nil
}
