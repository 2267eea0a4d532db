package ptx

import "adit/internal/compiler/ir"

// A headedScratch is the globalScratch of a spread graph, with a copy of each nonce's head in shared memory. That leaves
// an SM only a few warps, but in global memory each read of the head would miss every cache.
type headedScratch struct {
	*globalScratch
	head, ownInHead Operand // the addresses of the copy, and of the lane's first element in it
}

// headFits reports whether a block of one warp has room for its heads. Its hash must also be short enough for one launch.
func (t Target) headFits(m ir.Memory) bool {
	const longest = 32 << 20 // bytes of scratch
	return m.Head > 0 && warpHeadBytes(m) <= t.SharedBytes && m.Bytes() < longest && !t.Tuning.GlobalScratch
}

func warpHeadBytes(m ir.Memory) int { return ir.WarpLanes / ir.RowLength * int(m.Head) * m.Type.Size() }

func (kw *kernelWriter) newHeadedScratch(m ir.Memory) *headedScratch {
	kw.kernel.Threads = ir.WarpLanes
	p, size := kw.prologue, m.Type.Size()
	thread := p.Op("mov.u32", "%tid.x")
	member := p.Op("and.b32", thread, Number(ir.RowLength-1))
	head := p.Op("mad.lo.u32", p.Op("sub.u32", thread, member), Number(int(m.Head)*size/ir.RowLength), kw.reserveShared(warpHeadBytes(m)))
	return &headedScratch{kw.newGlobalScratch(m), head, p.Op("mad.lo.u32", member, Number(size), head)}
}

func (s *headedScratch) access(g *graphWriter, n *ir.Node) []Operand {
	size, words := n.Memory.Type.Size(), wordsIn(n.Memory.Type)
	switch n.Op {
	case ir.OpLoadHead:
		index, offset := g.splitAddress(n, size, 0)
		return g.LoadWords("shared", words, At(g.Op("mad.lo.u32", index, Number(size), s.head), offset))
	case ir.OpKeepHead:
		offset := g.Op("mov.u32", "0")
		g.Do("bar.warp.sync", allLanes) // the last nonce's reads are over
		g.Loop(offset, Number(s.cellPitch), Number(int(n.Memory.Head)*size), func() {
			element := g.LoadWords("global", words, At(g.Wide("mad.wide.u32", offset, "1", s.own), 0))
			g.StoreWords("shared", At(g.Op("add.u32", s.ownInHead, offset), 0), element)
		})
		g.Do("bar.warp.sync", allLanes)
		return nil
	}
	return s.globalScratch.access(g, n)
}
