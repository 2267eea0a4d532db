package hash

import (
	"slices"

	"adit/internal/compiler/ir"
)

// Argon2d is that of RFC 9106, with the input as both password and salt, and a tag of 32 bytes.
//
// It comes in three parts, Start, Fill and Tag; only Fill needs memory.
type Argon2d struct {
	KiB, Lanes, Passes int
	// Version 0x10 overwrites the blocks in its later passes. Version 0x13 would xor, and may have only one pass here.
	Version int
}

const (
	argon2TagSize    = 32
	argon2Slices     = 4
	argon2BlockWords = 128
	// A cell is two rows. That is a CPU's cache line, and one load for each lane of a spread row.
	argon2Cells = argon2BlockWords / (2 * ir.RowLength)
)

// A block is 8 lines of 4 rows. In memory a cell holds the same row of two lines, which are then mixed side by side.
// Swapping the halves of each cell's rows gives the 8 columns of section 3.5, again two to a cell.
func argon2LineRow(line, row int) int     { return 8*(line/2) + 2*row + line%2 }
func argon2ColumnRow(column, row int) int { return 8*row + column }

type argon2Row = ir.Row[uint64]

// Start is H_0, of section 3.2.
func (a Argon2d) Start(b *ir.Builder, message []ir.Byte) []ir.Byte {
	const kind, none = 0, 0 // of Argon2d; of a secret and of associated data
	sized := slices.Concat(le32(b, len(message)), message)
	return sizedBLAKE2b(64)(b, slices.Concat(le32(b, a.Lanes, argon2TagSize, a.KiB, a.Passes, a.Version, kind), sized, sized, le32(b, none, none)))
}

// Fill takes H_0 to the xor of each lane's last block.
func (a Argon2d) Fill(b *ir.Builder, h0 []ir.Byte) []ir.Byte {
	if a.Passes > 1 && a.Version != 0x10 {
		panic("hash: only Argon2d 0x10 may have several passes")
	}
	m := argon2Memory{Argon2d: a, b: b, segment: a.KiB / (argon2Slices * a.Lanes)}
	m.columns = argon2Slices * m.segment
	m.scratch = ir.NewScratch[ir.Block](b, a.Lanes*m.columns*argon2Cells, b.RowSize())
	defer m.scratch.Release()
	m.seed(h0)
	m.fill()
	sum := repeatVectors(b, a.Lanes, zeros[uint32](b, 1), zeros[uint64](b, 2*argon2Cells*b.RowSize()), func(_ ir.Trip, lane []ir.U32, sum []ir.U64) {
		copy(sum, xorEach(sum, m.load(m.block(lane[0], m.number(m.columns-1)))))
		lane[0] = lane[0].Add(m.number(1))
	})
	rows := asRows(m.b, sum)
	return ir.Regroup[ir.Byte](tabulate(argon2BlockWords, func(i int) ir.U64 { return rows[argon2LineRow(i/16, i/4%4)].Word(i % 4) })...)
}

// Tag is H' of the final block.
func (Argon2d) Tag(b *ir.Builder, block []ir.Byte) []ir.Byte {
	return sizedBLAKE2b(argon2TagSize)(b, slices.Concat(le32(b, argon2TagSize), block))
}

func sizedBLAKE2b(digestSize int) Func { return PersonalBLAKE2b(digestSize, [16]byte{}) }

func le32(b *ir.Builder, numbers ...int) (bytes []ir.Byte) {
	for _, n := range numbers {
		bytes = followedBy(b, bytes, littleEndian(n, 4))
	}
	return bytes
}

// An argon2Memory passes blocks around as the words of their rows, of which a spread one has one.
type argon2Memory struct {
	Argon2d
	b                *ir.Builder
	segment, columns int // blocks in a lane's slice, and in a lane
	scratch          ir.Scratch[ir.Block]
}

func (m argon2Memory) number(n int) ir.U32 { return ir.Const(m.b, uint32(n)) }

// wrap takes a number that is under twice the limit modulo the limit.
func (m argon2Memory) wrap(x ir.U32, limit int) ir.U32 { return x.Min(x.Sub(m.number(limit))) }

// block is the first cell of one.
func (m argon2Memory) block(lane, column ir.U32) ir.U32 {
	return lane.Mul(m.number(m.columns)).Add(column).Mul(m.number(argon2Cells))
}

func (m argon2Memory) load(block ir.U32) []ir.U64 {
	return ir.Regroup[ir.U64](slices.Concat(tabulate(argon2Cells, func(i int) []ir.Block { return m.scratch.Load(block.Add(m.number(i))) })...)...)
}

func (m argon2Memory) store(first ir.U32, words []ir.U64) {
	for i, cell := range slices.Collect(slices.Chunk(ir.Regroup[ir.Block](words...), m.b.RowSize())) {
		m.scratch.Store(first.Add(m.number(i)), cell)
	}
}

func (m argon2Memory) prefetch(block ir.U32) {
	for i := range argon2Cells {
		m.scratch.Prefetch(block.Add(m.number(i)))
	}
}

// seed makes the first two blocks of each lane, several side by side. With one lane it makes each twice.
func (m argon2Memory) seed(h0 []ir.Byte) {
	atOnce := ir.RowLength
	if m.b.Streams && 2*m.Lanes > atOnce { // to fill the widest vectors
		atOnce *= 2
	}
	each := func(step int, body func(first ir.U32)) {
		ir.Repeat(max(2*m.Lanes/step, 1), zeros[uint32](m.b, 1), func(_ ir.Trip, n []ir.U32) []ir.U32 {
			body(n[0])
			return []ir.U32{n[0].Add(m.number(step))}
		})
	}
	place := func(n ir.U32) (lane, column ir.U32) { return n.Shr(1).And(m.number(m.Lanes - 1)), n.And(m.number(1)) }
	each(atOnce, func(first ir.U32) {
		blocks, messages := make([]ir.U32, atOnce), make([][]ir.Byte, atOnce)
		for i := range atOnce {
			lane, column := place(first.Add(m.number(i)))
			blocks[i], messages[i] = m.block(lane, column), slices.Concat(le32(m.b, 8*argon2BlockWords), h0, ir.Regroup[ir.Byte](column, lane))
		}
		m.expand(blocks, messages)
	})
	each(1, func(n ir.U32) { // from the order of the digests to that of the memory
		block, rows := m.block(place(n)), make([]argon2Row, 2*argon2Cells)
		for i, row := range asRows(m.b, m.load(block)) {
			rows[argon2LineRow(i/4, i%4)] = row
		}
		m.store(block, slices.Concat(rows...))
	})
}

// expand is H' of section 3.3, for a block from each message: the first halves of a chain of 30 digests, and all of the
// next. It hashes rows that hold one word of every chain.
func (m argon2Memory) expand(blocks []ir.U32, messages [][]ir.Byte) {
	const digestWords, half, messageWords = 8, 4, 10
	p := blake2b(8*digestWords, [2]uint64{})
	across := func(word func(chain int) ir.U64) argon2Row {
		return slices.Concat(ir.Rows(tabulate(len(blocks), word)...)...)
	}
	width := len(blocks) / ir.RowLength * m.b.RowSize()
	same := func(x ir.U64) argon2Row { return slices.Repeat(argon2Row{x}, width) }
	constant := func(x uint64) argon2Row { return same(ir.Const(m.b, x)) }
	zeroRows := func(n int) []argon2Row { return slices.Repeat([]argon2Row{constant(0)}, n) }
	split := func(words []ir.U64) []argon2Row { return slices.Collect(slices.Chunk(argon2Row(words), width)) }
	storeCell := func(cell ir.U32, words []argon2Row) {
		for chain, block := range blocks {
			own := tabulate(digestWords, func(i int) ir.U64 { return asRows(m.b, words[i])[chain/ir.RowLength].Word(chain % ir.RowLength) })
			m.store(block.Add(cell), slices.Concat(ir.Rows(own...)...))
		}
	}
	first := tabulate(messageWords, func(word int) argon2Row {
		return across(func(i int) ir.U64 { return ir.Regroup[ir.U64](zeroFill(m.b, messages[i], 8)[8*word:][:8]...)[0] })
	})
	// The state is a message and its length.
	start := slices.Concat(first, []argon2Row{constant(uint64(len(messages[0])))})
	end := repeatVectors(m.b, 2*argon2Cells-1, zeros[uint32](m.b, 1), slices.Concat(start...), func(_ ir.Trip, trip []ir.U32, words []ir.U64) {
		rows := split(words)
		h := tabulate(digestWords, func(i int) argon2Row { return same(p.start(m.b, 0)[i]) })
		digest := blake2Compress(p, h, slices.Concat(rows[:messageWords], zeroRows(16-messageWords)), rows[messageWords], constant, true)
		storeCell(trip[0].Shr(1), slices.Concat(rows[:half], digest[:half])) // an odd trip replaces what an even one stored
		copy(words, slices.Concat(slices.Concat(digest, zeroRows(messageWords-digestWords), []argon2Row{constant(8 * digestWords)})...))
		trip[0] = trip[0].Add(m.number(1))
	})
	storeCell(m.number(argon2Cells-1), split(end))
}

// An argon2Place is how far the filling has come. It is loop-carried, since the loops have too many trips for a table.
type argon2Place struct {
	lane     ir.U32
	column   ir.U32
	index    ir.U32 // of the column in its slice
	finished ir.U32 // columns of earlier slices that a block may refer to
}

// fill makes all other blocks, segment by segment.
func (m argon2Memory) fill() {
	const seeded = 2
	state := zeros[uint32](m.b, 3)
	for _, part := range []struct{ segments, from int }{{m.Lanes, seeded}, {m.Lanes * (argon2Slices*m.Passes - 1), 0}} {
		state = ir.Repeat(part.segments, state, func(_ ir.Trip, state []ir.U32) []ir.U32 {
			lane, first, finished := state[0], state[1], state[2]
			m.fillSegment(argon2Place{lane, first.Add(m.number(part.from)), m.number(part.from), finished}, m.segment-part.from)
			lane = lane.Add(m.number(1)).And(m.number(m.Lanes - 1)) // their number is a power of two
			step := isZero(lane).Mul(m.number(m.segment))
			return []ir.U32{lane, m.wrap(first.Add(step), m.columns), finished.Add(step).Min(m.number(m.columns - m.segment))}
		})
	}
}

// fillSegment makes so many blocks. Each trip names the block that the next will refer to, so that it comes early.
func (m argon2Memory) fillSegment(at argon2Place, blocks int) {
	const cachedKiB = 1024
	stateAfter := func(random ir.U64) []ir.U32 {
		referred := m.block(m.reference(at, random))
		m.prefetch(referred)
		return []ir.U32{at.column, at.index, referred}
	}
	previous := m.load(m.block(at.lane, m.wrap(at.column.Add(m.number(m.columns-1)), m.columns)))
	repeatVectors(m.b, blocks, stateAfter(asRows(m.b, previous)[0].Word(0)), previous, func(_ ir.Trip, state []ir.U32, block []ir.U64) {
		at.column, at.index = state[0].Add(m.number(1)), state[1].Add(m.number(1))
		if m.b.Streams && m.KiB > cachedKiB { // a CPU reads a line before it writes it
			m.prefetch(m.block(at.lane, at.column))
		}
		r := xorEach(block, m.load(state[2]))
		z := m.permute(r)
		own := m.block(at.lane, state[0])
		copy(state, stateAfter(asRows(m.b, r)[0].Word(0).Xor(z[0].Word(0))))
		copy(block, xorEach(slices.Concat(z...), r))
		m.store(own, block)
	})
}

// isZero is 1 or 0.
func isZero(x ir.U32) ir.U32 { return x.Min(x.Const(1)).Xor(x.Const(1)) }

// reference is the block that the first word of the previous one names, by section 3.4.
func (m argon2Memory) reference(at argon2Place, random ir.U64) (lane, column ir.U32) {
	j, one, own := ir.Regroup[ir.U32](random), m.number(1), at.lane
	inFirstSlice := isZero(at.finished)
	lane = ir.Pick(inFirstSlice, [][]ir.U32{{j[1].And(m.number(m.Lanes - 1))}, {own}})[0]
	// The column before is never named. Of another lane, neither is any in this slice.
	excluded := ir.Pick(isZero(lane.Xor(own)), [][]ir.U32{{at.index.Add(isZero(at.index))}, {one}})[0]
	size := at.finished.Add(at.index).Sub(excluded)
	back := excluded.Add(one, size.MulHigh(j[0].MulHigh(j[0])))
	return lane, m.wrap(at.column.Add(m.number(m.columns)).Sub(back), m.columns)
}

// permute takes R to Z, in G of section 3.5.
func (m argon2Memory) permute(r []ir.U64) []argon2Row {
	z := asRows(m.b, slices.Clone(r))
	for _, place := range []func(line, row int) int{argon2LineRow, argon2ColumnRow} {
		m.mixLines(z, place)
		for cell := range slices.Chunk(z, 2) {
			cell[0], cell[1] = ir.SwapHalves(cell[0], cell[1])
		}
	}
	return z
}

// mixLines is P of section 3.6, on each of eight lines. A stream mixes all of them side by side.
func (m argon2Memory) mixLines(z []argon2Row, place func(line, row int) int) {
	atOnce := 1
	if m.b.Streams {
		atOnce = 8
	}
	for first := 0; first < 8; first += atOnce {
		v := tabulate(4, func(row int) blaMkaRow {
			return blaMkaRow(slices.Concat(tabulate(atOnce, func(i int) argon2Row { return z[place(first+i, row)] })...))
		})
		blake2bRowRound(v)
		for row := range v {
			for i, mixed := range asRows(m.b, v[row]) {
				z[place(first+i, row)] = mixed
			}
		}
	}
}

// A blaMkaRow is four words of each of some lines. It adds as section 3.6 does: with twice the product of the low halves.
type blaMkaRow ir.Row[uint64]

func (r blaMkaRow) Add(others ...blaMkaRow) blaMkaRow {
	for _, other := range others {
		r = tabulate(len(r), func(i int) ir.U64 { return r[i].Add(other[i], lowHalf(r[i]).Mul(lowHalf(other[i])).Shl(1)) })
	}
	return r
}

func (r blaMkaRow) Xor(others ...blaMkaRow) blaMkaRow {
	for _, other := range others {
		r = xorEach(r, other)
	}
	return r
}

func (r blaMkaRow) RotR(n int) blaMkaRow { return blaMkaRow(ir.Row[uint64](r).RotR(n)) }

func (r blaMkaRow) Turn(n int) (turned blaMkaRow) {
	for line := range slices.Chunk(argon2Row(r), ir.RowLength) {
		turned = append(turned, line.Turn(n)...)
	}
	return turned
}
