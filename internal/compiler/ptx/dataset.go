package ptx

import (
	"cmp"
	"math/bits"
	"unsafe"

	"adit/internal/compiler/ir"
)

// A quad is 16 aligned bytes of a cell of the dataset, which is the most that one instruction loads.
type quad struct {
	cell   ir.Value
	memory ir.Memory
	offset int
}

// fetchElement loads the quad that holds an element, unless that has been done for a neighbour.
func (g *graphWriter) fetchElement(n *ir.Node) []Operand {
	cell, offset := g.wordsOf(n.Cell())[0], int(n.Imm)*n.Type.Size()
	if readsHead(*n) {
		if len(g.quads) > 0 && !g.fenced && !g.target.Tuning.Unpipelined { // or ptxas would sink the loads from global memory to the end of the trip
			g.Do("bar.warp.sync", allLanes)
			g.fenced = true
		}
		return g.LoadWords("shared", 1, At(g.Op("mad.lo.u32", cell, g.opaque(uint64(4*g.head.copies)), g.head.own), 0))
	}
	q := quad{n.Cell(), n.Memory, offset &^ 15}
	if g.quads[q] == nil {
		address := g.Wide("mad.wide.u32", cell, Number(n.Memory.CellBytes()), g.dataset())
		space := "global"
		if g.target.MemoryBound && g.head.copies == 0 { // ptxas moves such loads freely, even past the barrier above
			space = "global.nc"
		}
		g.quads[q] = g.LoadWords(space, 4, At(address, q.offset))
	}
	return g.quads[q][offset%16/4:][:wordsIn(n.Type)]
}

func (w *writer) dataset() Operand { return w.WideArgument(unsafe.Offsetof(Arguments{}.Dataset)) }

// A sharedHead is the dataset's first words in shared memory. Each word is there several times, side by side, and a lane
// reads only its own copy. So fewer lanes compete for each bank.
type sharedHead struct {
	copies int
	own    Operand // the address of the lane's copy of word 0
}

// headWords is the size of the head that a graph reads, or 0.
func headWords(f *ir.Func) (words int) {
	contains(f, func(_ *ir.Func, n *ir.Node) bool {
		if readsHead(*n) {
			words = int(n.Memory.Cells)
		}
		return words > 0
	})
	return words
}

// datasetBlocks is the block size of a memory-bound kernel, and how many blocks should fit on an SM. More warps would
// have too few registers to keep their reads in flight.
func datasetBlocks(body *ir.Func) (threads, blocks int) {
	if headWords(body) > 0 { // shared memory bounds it as much as the dataset does, and it takes more warps to keep both busy
		return 1024, 1
	}
	return 256, 3
}

// copyHead makes as many copies as leave room for so many blocks on an SM.
func (kw *kernelWriter) copyHead(words, blocks int) {
	if words == 0 {
		return
	}
	p, copies := kw.prologue, cmp.Or(kw.target.Tuning.HeadCopies, 4)
	for copies > 1 && blocks*copies*4*words > kw.target.SharedBytes {
		copies /= 2
	}
	start, index := kw.reserveShared(4*words*copies), p.Op("mov.u32", "%tid.x")
	p.Loop(index, Number(kw.kernel.Threads), Number(words*copies), func() {
		word := p.Op("shr.u32", index, Number(bits.TrailingZeros(uint(copies))))
		p.Do("st.shared.u32", At(p.Op("mad.lo.u32", index, "4", start), 0), p.Op("ld.global.u32", At(p.Wide("mad.wide.u32", word, "4", p.dataset()), 0)))
	})
	p.Do("bar.sync", "0")
	kw.head = sharedHead{copies, p.Op("mad.lo.u32", p.Op("and.b32", p.Op("mov.u32", "%laneid"), Number(copies-1)), "4", start)}
}

// storeEntry writes a generator's outputs.
func (kw *kernelWriter) storeEntry(index Operand, words []Operand) {
	entry := kw.Wide("mad.wide.u32", index, Number(4*len(words)), kw.WideArgument(unsafe.Offsetof(Arguments{}.Scratch)))
	for i := 0; i < len(words); i += 4 {
		kw.StoreWords("global", At(entry, 4*i), words[i:][:4])
	}
}
