package irtest

import (
	"math/rand/v2"
	"slices"

	"adit/internal/compiler/ir"
)

// A rowGenerator makes a program of what streams have: rows of like operations, which may fill vectors, beside single
// words, over a scratch.
type rowGenerator struct {
	*rand.Rand
	b      *ir.Builder
	memory ir.Scratch[ir.Block]
	blocks int // in a row
	rows   [][]ir.Block
	words  []ir.U32
}

const rowCells = 64

// RandomRows is a seeded program for package stream, with one input of the job and two of the nonce.
func RandomRows(seed uint64) *ir.Func {
	g := &rowGenerator{Rand: rand.New(rand.NewPCG(seed, 2)), b: ir.NewBuilder(), blocks: 1 << (seed % 4)}
	g.b.Streams = true
	inputs := slices.Concat(ir.Inputs[ir.U32](g.b, 1, ir.PerJob), ir.Inputs[ir.U32](g.b, 2, ir.PerNonce))
	g.memory = ir.NewScratch[ir.Block](g.b, rowCells, 1)
	ir.Repeat(rowCells, append(inputs, inputs[0].Const(0)), func(_ ir.Trip, x []ir.U32) []ir.U32 {
		g.memory.Store(x[3], ir.Regroup[ir.Block](x...))
		return []ir.U32{x[1], x[2], x[0].Add(x[1].RotL(7)).Xor(x[2].Mul(x[3])), x[3].Add(x[3].Const(1))}
	})
	g.words = inputs
	g.rows = [][]ir.Block{g.load(g.cell())}
	g.steps(2)
	sum := g.row()
	for cell := 0; cell < rowCells; cell += g.blocks {
		for i, x := range g.load(ir.Const(g.b, uint32(cell))) {
			sum[i] = sum[i].AESRound(x)
		}
	}
	return ir.Finish(g.b, append(ir.Regroup[ir.U32](sum...), g.words[len(g.words)-3:]...)...)
}

// recent prefers the end of a list, so that little is dead.
func recent[E any](g *rowGenerator, list []E) E { return list[len(list)-1-g.IntN(1+g.IntN(len(list)))] }

func (g *rowGenerator) row() []ir.Block { return slices.Clone(recent(g, g.rows)) }

// cell begins a row in the memory.
func (g *rowGenerator) cell() ir.U32 {
	term := func() ir.U32 { return recent(g, g.words).Shr(g.IntN(9)).And(ir.Const[uint32](g.b, rowCells/4-1)) }
	return term().Add(term(), ir.Const(g.b, g.Uint32N(rowCells/4)))
}

func (g *rowGenerator) load(cell ir.U32) (row []ir.Block) {
	for i := range g.blocks {
		row = append(row, g.memory.Load(cell.Add(cell.Const(uint32(i))))...)
	}
	return row
}

func (g *rowGenerator) steps(depth int) {
	for range 3 + g.IntN(25) {
		row := g.row()
		switch g.IntN(14) {
		case 0:
			row = g.load(g.cell())
		case 1:
			cell := g.cell()
			g.memory.Prefetch(recent(g, g.words))
			for i := range row {
				g.memory.Store(cell.Add(cell.Const(uint32(i))), row[i:i+1])
			}
		case 2, 3, 4:
			row = ir.Regroup[ir.Block](alike(g, ir.Regroup[ir.U32](row...), ir.Regroup[ir.U32](g.row()...), 32)...)
		case 5, 6, 7:
			row = ir.Regroup[ir.Block](alike(g, ir.Regroup[ir.U64](row...), ir.Regroup[ir.U64](g.row()...), 64)...)
		case 8:
			row = g.shuffled(row)
		case 9:
			for i, other := range g.row() {
				row[i] = row[i].Xor(recent(g, g.rows)[0]).AESRound(other)
			}
		case 10, 11:
			g.single(row)
		default:
			if depth > 0 {
				g.loop(depth - 1)
				continue
			}
		}
		g.rows = append(g.rows, row)
	}
}

func alike[T ir.Unsigned](g *rowGenerator, xs, ys []ir.Word[T], bits int) []ir.Word[T] {
	op, by := g.IntN(10), []int{1, 8, 16, bits / 2, g.IntN(bits)}[g.IntN(5)]
	for i, x := range xs {
		y, low := ys[i], x.Const(T(uint64(1)<<(bits/2)-1))
		xs[i] = []func() ir.Word[T]{
			func() ir.Word[T] { return x.Add(y) },
			func() ir.Word[T] { return x.Sub(y.Not()) },
			func() ir.Word[T] { return x.Xor(y.Shl(by)) },
			func() ir.Word[T] { return x.Add(y.Shr(by)) },
			func() ir.Word[T] { return x.RotL(by) },
			func() ir.Word[T] { return x.Or(y.Const(T(g.Uint64()))).Xor(x.And(y.Not())) },
			func() ir.Word[T] { return x.And(low).Mul(y.Shr(bits / 2)).Add(x) },
			func() ir.Word[T] { return x.Mul(y).Xor(x) },
			func() ir.Word[T] { return x.MulHigh(y).Add(y) },
			func() ir.Word[T] { return x.Add(x.Const(T(by))).Mul(x.Const(5)) },
		}[op]()
	}
	return xs
}

// shuffled turns the words of one or two rows in groups, or draws them at random from anywhere.
func (g *rowGenerator) shuffled(row []ir.Block) []ir.Block {
	own, other := ir.Regroup[ir.U32](row...), ir.Regroup[ir.U32](g.row()...)
	group, kind := min(4<<g.IntN(3), len(own)), g.IntN(4)
	by, words := g.IntN(group), make([]ir.U32, len(own))
	for i := range words {
		from := i/group*group + (i+by)%group
		switch {
		case kind == 0 && g.IntN(4) == 0:
			words[i] = recent(g, g.words)
		case kind <= 1:
			words[i] = recent(g, ir.Regroup[ir.U32](g.row()...))
		case kind == 2 && from < i:
			words[i] = other[from]
		default:
			words[i] = own[from]
		}
	}
	return ir.Regroup[ir.Block](words...)
}

func (g *rowGenerator) single(row []ir.Block) {
	bytes := ir.Regroup[ir.Byte](row...)
	x := ir.Regroup[ir.U32](bytes[g.IntN(len(bytes)-3)&^(3*g.IntN(2)):][:4]...)
	x = alike(g, x, []ir.U32{recent(g, g.words)}, 32)
	g.words = append(g.words, x[0].Min(recent(g, g.words)).Add(ir.FromBigEndian[uint32](ir.Regroup[ir.Byte](x...)...)...))
}

// loop carries some words of its state on as they are, or to another place. Now and then it is too long for one call.
func (g *rowGenerator) loop(depth int) {
	rows, words, trips := slices.Clip(g.rows), slices.Clip(g.words), 1+g.IntN(5)
	if depth == 0 && g.IntN(40) == 0 {
		trips = 1500
	}
	state, blocks := []ir.U32{ir.Const[uint32](g.b, 0)}, g.row()
	for range g.IntN(6) {
		state, blocks = append(state, recent(g, words)), append(blocks, g.row()...)
	}
	state, blocks = ir.RepeatPair(trips, state, blocks, func(t ir.Trip, state []ir.U32, blocks []ir.Block) {
		g.rows = slices.AppendSeq(rows, slices.Chunk(slices.Clone(blocks), g.blocks))
		g.words = slices.Concat(words, state, []ir.U32{ir.TripConst(t, func(int) uint32 { return g.Uint32() })})
		g.steps(depth)
		state[0] = state[0].Add(state[0].Const(1))
		for i := 1; i < len(state); i++ {
			state[i] = recent(g, g.words)
		}
		for row := range slices.Chunk(blocks, g.blocks) {
			copy(row, g.row())
		}
	})
	g.rows, g.words = slices.AppendSeq(rows, slices.Chunk(blocks, g.blocks)), slices.Concat(words, state)
}
