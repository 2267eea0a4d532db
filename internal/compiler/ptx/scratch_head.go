package ptx

import (
	"math/bits"

	"adit/internal/compiler/ir"
)

// A headedScratch is the globalScratch of a spread graph, with a copy of each nonce's head in shared memory. That leaves
// an SM only a few warps, but in global memory each read of the head would miss every cache.
type headedScratch struct {
	*globalScratch
	heads     Operand // the address of the copies
	own       Operand // the offset of the nonce's among them
	ownInHead Operand // the address of the lane's first element in that
}

// headFits reports whether a block has room for a few heads. Its hash must also be short enough for one launch.
func (t Target) headFits(m ir.Memory) bool {
	const fewest, longest = 4, 32 << 20 // bytes of scratch
	return m.Head > 0 && fewest*headBytes(m) <= t.SharedBytes && m.Bytes() < longest && !t.Tuning.GlobalScratch
}

func headBytes(m ir.Memory) int { return int(m.Head) * m.Type.Size() }

// newHeadedScratch gives a block as many nonces as have room, though they may not fill its last warp.
func (kw *kernelWriter) newHeadedScratch(m ir.Memory) *headedScratch {
	nonces := (kw.target.SharedBytes - kw.kernel.SharedBytes) / headBytes(m)
	kw.kernel.Threads = nonces * ir.RowLength
	p, thread := kw.prologue, kw.prologue.Op("mov.u32", "%tid.x")
	member := p.Op("and.b32", thread, Number(ir.RowLength-1))
	heads, own := kw.reserveShared(nonces*headBytes(m)), p.Op("mul.lo.u32", p.Op("sub.u32", thread, member), Number(headBytes(m)/ir.RowLength))
	return &headedScratch{kw.newGlobalScratch(m), heads, own, p.Op("mad.lo.u32", member, Number(m.Type.Size()), p.Op("add.u32", heads, own))}
}

// addressInHead takes one instruction for an index that is a field of a word, in the place that scales it. Each such
// read waits for the last, so this is much of a hash's time.
func (s *headedScratch) addressInHead(g *graphWriter, n *ir.Node) Operand {
	size := n.Memory.Type.Size()
	index, offset := g.splitCell(n, size, 0)
	if field := &g.f.Nodes[index]; field.Op == ir.OpAnd && bits.OnesCount16(n.Memory.Head) == 1 {
		shifted := &g.f.Nodes[field.Args[0]]
		if mask, ok := g.f.Const(field.Args[1]); ok && mask < uint64(n.Memory.Head) && shifted.Op == ir.OpShr && 1<<shifted.Imm == size {
			inHeads := g.Op("lop3.b32", g.wordsOf(shifted.Args[0])[0], Number(int(mask)*size), s.own, Number(ir.LogicA&ir.LogicB|ir.LogicC))
			return At(g.Op("add.u32", inHeads, s.heads), offset) // ptxas makes this addition a part of the load
		}
	}
	return At(g.Op("add.u32", g.Op("mad.lo.u32", g.wordsOf(index)[0], Number(size), s.own), s.heads), offset)
}

func (s *headedScratch) access(g *graphWriter, n *ir.Node) []Operand {
	size, words := n.Memory.Type.Size(), wordsIn(n.Memory.Type)
	switch n.Op {
	case ir.OpLoadHead:
		return g.LoadWords("shared", words, s.addressInHead(g, n))
	case ir.OpKeepHead:
		offset := g.Op("mov.u32", "0")
		g.Do("bar.warp.sync", allLanes) // the last nonce's reads are over
		g.Loop(offset, Number(s.cellPitch), Number(int(n.Memory.Head)*size), func() {
			element := g.LoadWords("global", words, At(g.Wide("mad.wide.u32", offset, "1", s.globalScratch.own), 0))
			g.StoreWords("shared", At(g.Op("add.u32", s.ownInHead, offset), 0), element)
		})
		g.Do("bar.warp.sync", allLanes)
		return nil
	}
	return s.globalScratch.access(g, n)
}
