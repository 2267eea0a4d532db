package ptx

import (
	"errors"
	"slices"
	"unsafe"

	"adit/internal/compiler/ir"
)

// ScratchThreads is a small block, so that the grid can shrink finely to fit the card's memory.
const ScratchThreads = 2 * ir.WarpLanes

// A globalScratch keeps each warp's memory in one piece, ordered by cell, then lane, then element.
//
// A lane that fetched its own cell would touch a new cache line with every instruction and use an eighth of it, at a
// third of the speed. So as many lanes as a cell has elements form a team, which moves the cell of each member in
// turn, through a tray in shared memory where each lane has a row.
type globalScratch struct {
	memory ir.Memory
	global operand // the address in the warp's first cells of the first element that the lane moves
	row    operand // the address of the lane's row
	moved  operand // and its address in the tray
	held   struct {
		in       *ir.Func
		contents ir.Value
		cell     ir.Value
	}
}

// pitch is the distance between rows. The spare element keeps them out of each other's banks.
func (s *globalScratch) pitch() int { return (int(s.memory.Width) + 1) * s.memory.Type.Size() }

func (f *frame) newGlobalScratch(m ir.Memory) (*globalScratch, error) {
	if ir.WarpLanes%m.Width != 0 {
		return nil, errors.New("a scratch in global memory needs cells whose width divides a warp")
	}
	k, p, s := f.kernel, f.prologue, &globalScratch{memory: m}
	k.Threads, k.Scratch = ScratchThreads, m
	thread, lane, size := p.op("mov.u32", "%tid.x"), p.op("mov.u32", "%laneid"), number(m.Type.Size())
	firstOfWarp, element := p.op("sub.u32", thread, lane), p.op("and.b32", lane, number(int(m.Width)-1))

	base := p.wide("ld.param.u64", parameter(unsafe.Offsetof(Arguments{}.Scratch)))
	before := p.wide("cvt.u64.u32", p.op("mad.lo.u32", p.op("mov.u32", "%ctaid.x"), number(k.Threads), firstOfWarp))
	first := p.op("mad.lo.u32", p.op("sub.u32", lane, element), number(int(m.Width)), element)
	s.global = p.wide("mad.wide.u32", first, size, p.wide("mad.lo.u64", before, number(m.Bytes()), base))

	tray, pitch := f.reserveShared(k.Threads*s.pitch()), number(s.pitch())
	s.row = p.op("mad.lo.u32", thread, pitch, tray)
	s.moved = p.op("mad.lo.u32", element, size, p.op("mad.lo.u32", p.op("sub.u32", thread, element), pitch, tray))
	return s, nil
}

// access relies on a cell being stored whole and in order, as the builder records it.
func (s *globalScratch) access(g *graphWriter, n *ir.Node) []operand {
	inRow := at(s.row, int(n.Imm)*s.memory.Type.Size())
	if n.Op == ir.OpStore {
		g.storeWords("shared", inRow, g.wordsOf(n.Args[2]))
		if s.held.in = nil; n.Imm == uint64(s.memory.Width)-1 {
			s.move(g, n)
		}
		return nil
	}
	if held := &s.held; held.in != g.f || held.contents != n.Args[0] || held.cell != n.Args[1] {
		held.in, held.contents, held.cell = g.f, n.Args[0], n.Args[1]
		s.move(g, n)
	}
	return g.loadWords("shared", wordsIn(n.Type), inRow)
}

// move takes every lane's cell from the tray to memory for a store, and the other way for a load.
func (s *globalScratch) move(g *graphWriter, n *ir.Node) {
	width, size, words := int(s.memory.Width), s.memory.Type.Size(), wordsIn(s.memory.Type)
	g.do("bar.warp.sync", allLanes)
	for member := range width {
		cell := g.wordsOf(n.Cell())[0]
		if !slices.Contains(g.counters, n.Cell()) {
			cell = g.shuffleWithin(width, cell, number(member))
		}
		global := at(g.wide("mad.wide.u32", cell, number(ir.WarpLanes*width*size), s.global), member*width*size)
		switch inTray := at(s.moved, member*s.pitch()); {
		case n.Op == ir.OpStore:
			g.storeWords("global", global, g.loadWords("shared", words, inTray))
		case g.target.SM >= 80 && size == 16:
			g.do("cp.async.cg.shared.global", inTray, global, "16")
		default:
			g.storeWords("shared", inTray, g.loadWords("global", words, global))
		}
	}
	if n.Op == ir.OpLoad && g.target.SM >= 80 && size == 16 {
		g.do("cp.async.wait_all")
	}
	g.do("bar.warp.sync", allLanes)
}
