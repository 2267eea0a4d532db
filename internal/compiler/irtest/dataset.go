package irtest

import (
	"math/rand/v2"

	"adit/internal/compiler/ir"
)

const (
	datasetCells = 256 // that a program reads, whatever their size
	maxCellWords = 64
	headWords    = 1024 // a GPU needs one for each thread of a block
)

// Dataset is the one that random programs read.
var Dataset = func() *ir.Dataset {
	random, words := rand.New(rand.NewPCG(0, 2)), make([]uint32, datasetCells*maxCellWords)
	for i := range words {
		words[i] = random.Uint32()
	}
	return &ir.Dataset{Words: words}
}()

// fetches reads cells of every class, in straight code and in a nest. They are whole multiples of 16 bytes, as a GPU
// needs, and one cell's number is used with both types of element.
func (g *generator) fetches(fromHead bool) {
	fetch := func() {
		cell, quads := g.word().And(ir.Const[uint32](g.b, datasetCells-1)), []int{1, 2, 3, maxCellWords / 4}
		sum := g.word()
		for _, words := range [][]ir.U32{
			ir.Fetch[ir.U32](cell, 4*quads[g.IntN(3)]),
			ir.Regroup[ir.U32](ir.Fetch[ir.U64](cell, 2*quads[g.IntN(4)])...),
		} {
			for range 1 + g.IntN(8) {
				sum = sum.RotL(3).Add(words[g.IntN(len(words))])
			}
		}
		if fromHead {
			sum = sum.Xor(ir.FetchHead(g.word(), headWords))
		}
		g.words = append(g.words, sum)
	}
	fetch()
	g.nest(1, fetch)
	fetch()
}
