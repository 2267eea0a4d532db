package ptx

import (
	"slices"

	"adit/internal/compiler/ir"
)

// A stagedScratch keeps each warp's global memory in one piece, ordered by cell, then lane, then element.
//
// A lane that loaded its own cell would touch a new cache line with every instruction and use an eighth of it, at a third
// of the speed. So accesses are coalesced: a group of lanes, one per element of a cell, copies each member's cell in
// turn. The cells pass through a staging buffer in shared memory, which has a row for each lane.
type stagedScratch struct {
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
func (s *stagedScratch) pitch() int { return (int(s.memory.Width) + 1) * s.memory.Type.Size() }

func (kw *kernelWriter) newStagedScratch(m ir.Memory) *stagedScratch {
	k, p, s := kw.kernel, kw.prologue, &stagedScratch{memory: m}
	thread, lane, size := p.Op("mov.u32", "%tid.x"), p.Op("mov.u32", "%laneid"), Number(m.Type.Size())
	firstOfWarp, element := p.Op("sub.u32", thread, lane), p.Op("and.b32", lane, Number(int(m.Width)-1))
	first := p.Op("mad.lo.u32", p.Op("sub.u32", lane, element), Number(int(m.Width)), element)
	s.global = p.Wide("mad.wide.u32", first, size, kw.scratchOf(firstOfWarp))

	staging, pitch := kw.reserveShared(k.Threads*s.pitch()), Number(s.pitch())
	s.row = p.Op("mad.lo.u32", thread, pitch, staging)
	s.copied = p.Op("mad.lo.u32", element, size, p.Op("mad.lo.u32", p.Op("sub.u32", thread, element), pitch, staging))
	return s
}

// access relies on a cell being stored whole and in order, as the builder records it.
func (s *stagedScratch) access(g *graphWriter, n *ir.Node) []Operand {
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

// copyCells copies every lane's cell from the staging buffer to global memory for a store, and back for a load.
func (s *stagedScratch) copyCells(g *graphWriter, n *ir.Node) {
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
