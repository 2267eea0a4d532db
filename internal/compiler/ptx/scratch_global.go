package ptx

import (
	"unsafe"

	"adit/internal/compiler/ir"
)

// ScratchThreads is a small block, so that the grid can shrink finely to fit the card's memory.
const ScratchThreads = 2 * ir.WarpLanes

// A globalScratch is global memory in which each lane accesses its own elements.
//
// A warp's memory is one piece, ordered by cell, then lane, then element. Where lanes share a nonce, the piece is theirs
// alone and ordered by cell, then element, then lane: each access fills whole sectors, and neighbouring cells adjoin.
type globalScratch struct {
	own                     Operand // the address of the lane's first element
	cellPitch, elementPitch int
}

func (kw *kernelWriter) newGlobalScratch(m ir.Memory) *globalScratch {
	p, size := kw.prologue, m.Type.Size()
	group, lanePitch, elementPitch := ir.WarpLanes, m.CellBytes(), size
	if lanes := kw.kernel.Lanes; lanes > 1 {
		group, lanePitch, elementPitch = lanes, size, lanes*size
	}
	thread := p.Op("mov.u32", "%tid.x")
	member := p.Op("and.b32", thread, Number(group-1))
	own := p.Wide("mad.wide.u32", member, Number(lanePitch), kw.scratchOf(p.Op("sub.u32", thread, member)))
	return &globalScratch{own, group * m.CellBytes(), elementPitch}
}

// scratchOf is the address of the global memory that follows that of all threads before one of the block.
func (kw *kernelWriter) scratchOf(thread Operand) Operand {
	k, p := kw.kernel, kw.prologue
	before := p.Wide("cvt.u64.u32", p.Op("mad.lo.u32", p.Op("mov.u32", "%ctaid.x"), Number(k.Threads), thread))
	return p.Wide("mad.lo.u64", before, Number(k.Scratch.Bytes()), p.WideArgument(unsafe.Offsetof(Arguments{}.Scratch)))
}

func (s *globalScratch) access(g *graphWriter, n *ir.Node) []Operand {
	cell, offset := g.splitCell(n, s.cellPitch, s.elementPitch)
	// The product is signed, since the constant term may be what brings the cell into range.
	address := At(g.Wide("mad.wide.s32", g.wordsOf(cell)[0], Number(s.cellPitch), s.own), offset)
	switch n.Op {
	case ir.OpLoad:
		return g.LoadWords("global", wordsIn(n.Type), address)
	case ir.OpPrefetch: // ptxas leaves this in place, where it would sink some of a long run of loads to their uses
		g.Do("prefetch.global.L2", address)
	default:
		g.StoreWords("global", address, g.wordsOf(n.Args[2]))
	}
	return nil
}
