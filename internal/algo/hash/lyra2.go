package hash

import (
	"slices"

	"adit/internal/compiler/ir"
)

// Lyra2 is the early form of Simplício and others, "Lyra2: Password Hashing Scheme", that coins use, with the input
// as both password and salt. The state is four rows, and a cell of the matrix is the first three.
//
// It comes in three parts, Absorb, Fill and Squeeze, which pass the state on as bytes; only Fill needs memory.
type Lyra2 struct {
	passes        int
	height, width int  // of the matrix, in rows and columns
	skipsBasil    bool // the paper's basil, the block of parameters, is not absorbed
	chasesIndex   bool // the wandering phase finds its row through the state twice
}

// The forms, named after the algorithms that brought them.
var (
	Lyra2RE   = Lyra2{passes: 1, height: 8, width: 8, skipsBasil: true}
	Lyra2V2   = Lyra2{passes: 1, height: 4, width: 4}
	Lyra2V3   = Lyra2{passes: 1, height: 4, width: 4, chasesIndex: true}
	Lyra2Z    = Lyra2{passes: 8, height: 8, width: 8}
	Lyra2Z330 = Lyra2{passes: 2, height: 330, width: 256}
)

type lyra2Row = ir.Row[uint64]

// Absorb takes in the message, in blocks of half the state.
func (l Lyra2) Absorb(b *ir.Builder, message []ir.Byte) []ir.Byte {
	const blockSize, digestSize = 64, 32
	n := uint64(len(message))
	basil := ir.Regroup[ir.Byte](ir.Consts(b, digestSize, n, n, uint64(l.passes), uint64(l.height), uint64(l.width))...)
	s := l.open(b, ir.Regroup[ir.Byte](slices.Concat(zeros[uint64](b, blockSize/8), ir.Consts(b, sha512.iv()...))...))
	for i, block := range blocks(pad(b, slices.Concat(message, message, basil), 0x80, blockSize, []byte{0x01}), blockSize) {
		if i == 0 || !l.skipsBasil {
			s.absorb(ir.Rows(ir.Regroup[ir.U64](block...)...))
		}
		s.permute()
	}
	return s.bytes()
}

// Fill sets the matrix up and wanders over it.
func (l Lyra2) Fill(b *ir.Builder, state []ir.Byte) []ir.Byte {
	s := l.open(b, state)
	s.matrix = ir.NewScratch[ir.U64](b, l.height*l.width, 3*b.RowSize())
	defer s.matrix.Release()
	s.setUp()
	s.absorb(s.load(s.wander()))
	return s.bytes()
}

// Squeeze gives the 32 bytes of the digest.
func (l Lyra2) Squeeze(b *ir.Builder, state []ir.Byte) []ir.Byte {
	s := l.open(b, state)
	s.permute()
	return s.bytes()[:32]
}

func (l Lyra2) open(b *ir.Builder, state []ir.Byte) *lyra2Sponge {
	return &lyra2Sponge{Lyra2: l, b: b, state: ir.Rows(ir.Regroup[ir.U64](state...)...)}
}

func (s *lyra2Sponge) bytes() []ir.Byte { return ir.Regroup[ir.Byte](s.words()...) }

func (s *lyra2Sponge) words() []ir.U64 {
	return tabulate(16, func(i int) ir.U64 { return s.state[i/4].Word(i % 4) })
}

type lyra2Sponge struct {
	Lyra2
	b      *ir.Builder
	state  []lyra2Row
	matrix ir.Scratch[ir.U64]
}

// strides are how far apart the cells of two rows lie, and of two columns. A matrix that outgrows the caches keeps each
// row in one piece. In a small one a chosen row's number needs no scaling.
func (l Lyra2) strides() (row, column int) {
	const cachedCells = 64
	if l.height*l.width > cachedCells {
		return l.width, 1
	}
	return 1, l.height
}

// row is the index of the first cell of the row that each trip of a loop picks.
func (s *lyra2Sponge) row(t ir.Trip, pick func(i int) int) ir.U32 {
	stride, _ := s.strides()
	return ir.TripConst(t, func(i int) uint32 { return uint32(pick(i) * stride) })
}

// revisits lists the earlier row that each row from 2 on is made with. They stride through a window that doubles.
func (l Lyra2) revisits() (rows []int) {
	for row, step, window, gap := 0, 1, 2, 1; len(rows) < l.height-2; {
		rows, row = append(rows, row), (row+step)%window
		if row == 0 {
			step, window, gap = window+gap, 2*window, -gap
		}
	}
	return rows
}

// visits lists the last row of the setup, the rows that the wandering goes through, and a 0. A pass ends when it comes
// back to row 0, and a step back from there wraps at 2^64, so it may miss rows unless they are a power of two.
func (l Lyra2) visits() []int {
	rows := []int{l.height - 1, 0}
	for pass := 0; pass < l.passes; {
		step := []int{l.height/2 - 1, -1}[pass%2]
		next := int(uint64(rows[len(rows)-1]+step) % uint64(l.height))
		rows = append(rows, next)
		if next == 0 {
			pass++
		}
	}
	return rows
}

func (s *lyra2Sponge) setUp() {
	stride, _ := s.strides()
	second := ir.Const(s.b, uint32(stride))
	s.repeat(s.width, nil, func(t ir.Trip, _ []ir.U64) {
		s.store(s.mirrored(t), s.state[:3])
		s.round()
	})
	s.repeat(s.width, nil, func(t ir.Trip, _ []ir.U64) {
		x := s.load(s.column(t, 0))
		s.absorb(x)
		s.round()
		s.store(second.Add(s.mirrored(t)), xorEach(x, s.state))
	})
	revisits := s.revisits()
	s.repeat(len(revisits), nil, func(t ir.Trip, _ []ir.U64) {
		previous, row := s.row(t, func(i int) int { return i + 1 }), s.row(t, func(i int) int { return i + 2 })
		s.duplexRow(previous, s.row(t, func(i int) int { return revisits[i] }), func(t ir.Trip, x []lyra2Row) {
			s.store(row.Add(s.mirrored(t)), xorEach(x, s.state))
		})
	})
}

// wander returns the row that it chose last.
func (s *lyra2Sponge) wander() ir.U32 {
	visits := s.visits()
	low := func(x ir.U64) ir.U32 { return ir.Regroup[ir.U32](x)[0] }
	carried := s.repeat(len(visits)-2, zeros[uint64](s.b, 2), func(t ir.Trip, carried []ir.U64) {
		chosen, index := &carried[0], &carried[1]
		*chosen = s.state[0].Word(0)
		if s.chasesIndex {
			*index = s.wordAt(low(*index))
			*chosen = s.wordAt(low(*index))
		}
		previous, row := s.row(t, func(i int) int { return visits[i] }), s.row(t, func(i int) int { return visits[i+1] })
		s.duplexRow(previous, s.rowOf(*chosen), func(t ir.Trip, _ []lyra2Row) {
			cell := row.Add(s.column(t, 0))
			s.store(cell, xorEach(s.load(cell), s.state)) // it may be in the chosen row
		})
	})
	return s.rowOf(carried[0])
}

// rowOf is the index of the first cell of the row that a word names.
func (s *lyra2Sponge) rowOf(x ir.U64) ir.U32 {
	height := uint32(s.height)
	row := ir.Regroup[ir.U32](x)[0].And(ir.Const(s.b, height-1))
	if height&(height-1) != 0 {
		divisor, _ := DivisorIn(ir.Consts(s.b, DivisorWords(height)...))
		row = divisor.Remainder64(x)
	}
	stride, _ := s.strides()
	return row.Mul(row.Const(uint32(stride)))
}

// wordAt is word index mod 16 of the state.
func (s *lyra2Sponge) wordAt(index ir.U32) ir.U64 {
	words := s.words()
	for bit := 0; len(words) > 1; bit++ {
		mask := ir.Regroup[ir.U64](bitMask(index, bit), bitMask(index, bit))[0]
		words = tabulate(len(words)/2, func(i int) ir.U64 { return choose(mask, words[2*i+1], words[2*i]) })
	}
	return words[0]
}

// repeat loops over the state and some more words, which the body changes in place.
func (s *lyra2Sponge) repeat(n int, more []ir.U64, body func(t ir.Trip, more []ir.U64)) []ir.U64 {
	open := func(words []ir.U64) []ir.U64 {
		end := len(words) - len(more)
		s.state = asRows(s.b, words[:end:end])
		return words[end:]
	}
	gather := func(more []ir.U64) []ir.U64 { return slices.Concat(slices.Concat(s.state...), more) }
	return open(repeatVectors(s.b, n, nil, gather(more), func(t ir.Trip, _ []ir.U32, words []ir.U64) {
		more := open(words)
		body(t, more)
		copy(words, gather(more))
	}))
}

// column is the index of the cell in row 0 at the loop's current column, plus further columns.
func (s *lyra2Sponge) column(t ir.Trip, further int) ir.U32 {
	_, stride := s.strides()
	return ir.TripConst(t, func(c int) uint32 { return uint32((c + further) % s.width * stride) })
}

// mirrored is column, counted from the other end.
func (s *lyra2Sponge) mirrored(t ir.Trip) ir.U32 {
	_, stride := s.strides()
	return ir.TripConst(t, func(c int) uint32 { return uint32((s.width - 1 - c) * stride) })
}

func (s *lyra2Sponge) load(cell ir.U32) []lyra2Row { return asRows(s.b, s.matrix.Load(cell)) }

func (s *lyra2Sponge) store(cell ir.U32, x []lyra2Row) { s.matrix.Store(cell, slices.Concat(x...)) }

func (s *lyra2Sponge) absorb(block []lyra2Row) { copy(s.state, xorEach(block, s.state)) }

// duplexRow absorbs the sum of the previous row and another, column by column with a round after each, and updates the
// other. A sponge spread over lanes has nothing else to hide memory latency, so it loads one column ahead. That is safe,
// since a write to one column never changes the next.
func (s *lyra2Sponge) duplexRow(previous, other ir.U32, write func(t ir.Trip, previous []lyra2Row)) {
	read := func(column ir.U32) []ir.U64 {
		return slices.Concat(s.matrix.Load(previous.Add(column)), s.matrix.Load(other.Add(column)))
	}
	var ahead []ir.U64
	if s.b.RowSize() < ir.RowLength {
		ahead = read(other.Const(0))
	}
	s.repeat(s.width, ahead, func(t ir.Trip, ahead []ir.U64) {
		column, cells := s.column(t, 0), slices.Clone(ahead)
		if len(ahead) == 0 {
			cells = read(column)
		} else {
			copy(ahead, read(s.column(t, 1)))
		}
		x, y := asRows(s.b, cells)[:3], asRows(s.b, cells)[3:]
		s.absorb(tabulate(3, func(i int) lyra2Row { return x[i].Add(y[i]) }))
		s.round()
		s.store(other.Add(column), xorEach(y, s.rotatedRate()))
		write(t, x)
	})
}

// rotatedRate is the first twelve words of the state, with the last of them moved to the front.
func (s *lyra2Sponge) rotatedRate() []lyra2Row {
	return tabulate(3, func(i int) lyra2Row { return s.state[i].With(3, s.state[(i+2)%3]).Turn(-1) })
}

func (s *lyra2Sponge) permute() { s.repeat(12, nil, func(ir.Trip, []ir.U64) { s.round() }) }

func (s *lyra2Sponge) round() { blake2bRowRound(s.state) }
