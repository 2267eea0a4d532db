package ptx

import (
	"slices"
	"unsafe"

	"adit/internal/compiler/ir"
)

// ScratchThreads is a small block, so that the grid can shrink finely to fit the card's memory.
const ScratchThreads = 2 * ir.WarpLanes

// A globalScratch keeps each warp's memory in one piece, ordered by cell, then lane, then element.
//
// A lane that loaded its own cell would touch a new cache line with every instruction and use an eighth of it, at a third
// of the speed. So accesses are coalesced: a group of lanes, one per element of a cell, copies each member's cell in
// turn. The cells pass through a staging buffer in shared memory, which has a row for each lane. Where such groups do
// not fill a warp, each lane does access its own cell.
type globalScratch struct {
	memory ir.Memory
	global Operand  // the global address of the first element that the lane copies, in cell 0
	row    Operand  // the address of the lane's row of the staging buffer
	copied Operand  // the staging address of the first element that the lane copies
	staged struct { // the cell that the staging buffer holds
		in       *ir.Func
		contents ir.Value
		cell     ir.Value
	}
}

// pitch is the distance between rows. One element of padding avoids bank conflicts.
func (s *globalScratch) pitch() int { return (int(s.memory.Width) + 1) * s.memory.Type.Size() }

func (s *globalScratch) coalesced() bool { return ir.WarpLanes%s.memory.Width == 0 }

func (kw *kernelWriter) newGlobalScratch(m ir.Memory) *globalScratch {
	k, p, s := kw.kernel, kw.prologue, &globalScratch{memory: m}
	k.Threads, k.Scratch = ScratchThreads, m
	thread, lane, size := p.Op("mov.u32", "%tid.x"), p.Op("mov.u32", "%laneid"), Number(m.Type.Size())
	firstOfWarp, element := p.Op("sub.u32", thread, lane), p.Op("and.b32", lane, Number(int(m.Width)-1))

	base := p.WideArgument(unsafe.Offsetof(Arguments{}.Scratch))
	before := p.Wide("cvt.u64.u32", p.Op("mad.lo.u32", p.Op("mov.u32", "%ctaid.x"), Number(k.Threads), firstOfWarp))
	if !s.coalesced() {
		element = "0"
	}
	first := p.Op("mad.lo.u32", p.Op("sub.u32", lane, element), Number(int(m.Width)), element)
	s.global = p.Wide("mad.wide.u32", first, size, p.Wide("mad.lo.u64", before, Number(m.Bytes()), base))
	if !s.coalesced() {
		return s
	}

	staging, pitch := kw.reserveShared(k.Threads*s.pitch()), Number(s.pitch())
	s.row = p.Op("mad.lo.u32", thread, pitch, staging)
	s.copied = p.Op("mad.lo.u32", element, size, p.Op("mad.lo.u32", p.Op("sub.u32", thread, element), pitch, staging))
	return s
}

// access relies on a cell being stored whole and in order, as the builder records it.
func (s *globalScratch) access(g *graphWriter, n *ir.Node) []Operand {
	if !s.coalesced() {
		return s.accessOwn(g, n)
	}
	inRow := At(s.row, int(n.Imm)*s.memory.Type.Size())
	if n.Op == ir.OpStore {
		g.StoreWords("shared", inRow, g.wordsOf(n.Args[2]))
		s.staged.in = nil
		if n.Imm == uint64(s.memory.Width)-1 {
			s.copyCells(g, n)
		}
		return nil
	}
	if staged := &s.staged; staged.in != g.f || staged.contents != n.Args[0] || staged.cell != n.Args[1] {
		staged.in, staged.contents, staged.cell = g.f, n.Args[0], n.Args[1]
		s.copyCells(g, n)
	}
	return g.LoadWords("shared", wordsIn(n.Type), inRow)
}

func (s *globalScratch) accessOwn(g *graphWriter, n *ir.Node) []Operand {
	size := s.memory.Type.Size()
	cell := g.Wide("mad.wide.u32", g.wordsOf(n.Cell())[0], Number(ir.WarpLanes*int(s.memory.Width)*size), s.global)
	if n.Op == ir.OpLoad {
		return g.LoadWords("global", wordsIn(n.Type), At(cell, int(n.Imm)*size))
	}
	g.StoreWords("global", At(cell, int(n.Imm)*size), g.wordsOf(n.Args[2]))
	return nil
}

// copyCells copies every lane's cell from the staging buffer to global memory for a store, and back for a load.
func (s *globalScratch) copyCells(g *graphWriter, n *ir.Node) {
	width, size, words := int(s.memory.Width), s.memory.Type.Size(), wordsIn(s.memory.Type)
	g.Do("bar.warp.sync", allLanes)
	for member := range width {
		cell := g.wordsOf(n.Cell())[0]
		if !slices.Contains(g.counters, n.Cell()) {
			cell = g.shuffleWithin(width, cell, Number(member))
		}
		global := At(g.Wide("mad.wide.u32", cell, Number(ir.WarpLanes*width*size), s.global), member*width*size)
		switch inStaging := At(s.copied, member*s.pitch()); {
		case n.Op == ir.OpStore:
			g.StoreWords("global", global, g.LoadWords("shared", words, inStaging))
		case g.target.SM >= 80 && size == 16:
			g.Do("cp.async.cg.shared.global", inStaging, global, "16")
		default:
			g.StoreWords("shared", inStaging, g.LoadWords("global", words, global))
		}
	}
	if n.Op == ir.OpLoad && g.target.SM >= 80 && size == 16 {
		g.Do("cp.async.wait_all")
	}
	g.Do("bar.warp.sync", allLanes)
}
