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
	argon2TagSize = 32
	argon2Slices  = 4
	// A block is so many cells of so many words.
	argon2Cells, argon2CellWords = 4, 32
	argon2BlockWords             = argon2Cells * argon2CellWords
)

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
	m.scratch = ir.NewScratch[ir.U64](b, a.Lanes*m.columns*argon2Cells, argon2CellWords)
	defer m.scratch.Release()
	m.seed(h0)
	m.fill()
	return ir.Regroup[ir.Byte](repeatVectors(b, a.Lanes, zeros[uint32](b, 1), zeros[uint64](b, argon2BlockWords), func(_ ir.Trip, lane []ir.U32, sum []ir.U64) {
		copy(sum, xorEach(sum, m.load(m.block(lane[0], m.number(m.columns-1)))))
		lane[0] = lane[0].Add(m.number(1))
	})...)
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

type argon2Memory struct {
	Argon2d
	b                *ir.Builder
	segment, columns int // blocks in a lane's slice, and in a lane
	scratch          ir.Scratch[ir.U64]
}

func (m argon2Memory) number(n int) ir.U32 { return ir.Const(m.b, uint32(n)) }

// wrap takes a number that is under twice the limit modulo the limit.
func (m argon2Memory) wrap(x ir.U32, limit int) ir.U32 { return x.Min(x.Sub(m.number(limit))) }

// block is the first cell of one.
func (m argon2Memory) block(lane, column ir.U32) ir.U32 {
	return lane.Mul(m.number(m.columns)).Add(column).Mul(m.number(argon2Cells))
}

func (m argon2Memory) load(block ir.U32) []ir.U64 {
	return slices.Concat(tabulate(argon2Cells, func(i int) []ir.U64 { return m.scratch.Load(block.Add(m.number(i))) })...)
}

func (m argon2Memory) store(block ir.U32, words []ir.U64) {
	for i := range argon2Cells {
		m.scratch.Store(block.Add(m.number(i)), words[i*argon2CellWords:][:argon2CellWords])
	}
}

// seed makes the first two blocks of each lane. A stream makes several side by side, to fill its vectors.
func (m argon2Memory) seed(h0 []ir.Byte) {
	atOnce := 1
	if m.b.Streams {
		atOnce = min(2*m.Lanes, 8)
	}
	ir.Repeat(2*m.Lanes/atOnce, zeros[uint32](m.b, 1), func(_ ir.Trip, counter []ir.U32) []ir.U32 {
		place := func(i int) (lane, column ir.U32) {
			n := counter[0].Add(m.number(i))
			return n.Shr(1), n.And(m.number(1))
		}
		blocks := m.expand(tabulate(atOnce, func(i int) []ir.Byte {
			lane, column := place(i)
			return slices.Concat(le32(m.b, 8*argon2BlockWords), h0, ir.Regroup[ir.Byte](column, lane))
		}))
		for i, block := range blocks {
			m.store(m.block(place(i)), block)
		}
		return []ir.U32{counter[0].Add(m.number(atOnce))}
	})
}

// expand is H' of section 3.3, for a block from each message: the first halves of a chain of 30 digests, and all of the
// next. A row holds one word of every chain.
func (m argon2Memory) expand(messages [][]ir.Byte) [][]ir.U64 {
	type row = ir.Row[uint64]
	const digestWords, half, messageWords = 8, 4, 10
	const halves = argon2BlockWords - digestWords
	p, chains := blake2b(8*digestWords, [2]uint64{}), len(messages)
	same := func(x ir.U64) row { return slices.Repeat(row{x}, chains) }
	constant := func(x uint64) row { return same(ir.Const(m.b, x)) }
	zeroRows := func(n int) []row { return slices.Repeat([]row{constant(0)}, n) }
	first := tabulate(messageWords, func(word int) row {
		return tabulate(chains, func(i int) ir.U64 { return ir.Regroup[ir.U64](zeroFill(m.b, messages[i], 8)[8*word:][:8]...)[0] })
	})
	// The halves slide through the loop's state. The next message and its length follow them.
	start := slices.Concat(zeroRows(halves), first, []row{constant(uint64(len(messages[0])))})
	end := repeatVectors(m.b, halves/half+1, nil, slices.Concat(start...), func(_ ir.Trip, _ []ir.U32, words []ir.U64) {
		rows := slices.Collect(slices.Chunk(row(words), chains))
		h := tabulate(digestWords, func(i int) row { return same(p.start(m.b, 0)[i]) })
		digest := blake2Compress(p, h, slices.Concat(rows[halves:][:messageWords], zeroRows(16-messageWords)), rows[halves+messageWords], constant, true)
		next := slices.Concat(rows[half:halves+half], digest, zeroRows(messageWords-digestWords), []row{constant(8 * digestWords)})
		copy(words, slices.Concat(next...))
	})
	return tabulate(chains, func(i int) []ir.U64 {
		return tabulate(argon2BlockWords, func(word int) ir.U64 { return end[word*chains+i] })
	})
}

// An argon2Place is how far the filling has come. It is loop-carried, since the loop has too many trips for a table.
type argon2Place struct {
	lane     ir.U32
	column   ir.U32
	index    ir.U32 // of the column in its slice
	finished ir.U32 // columns of earlier slices that a block may refer to
}

// fill makes all other blocks, column by column. Each trip finds the block that the next will refer to, so that it can
// be fetched early: at once if the next is of another lane, which does not depend on this one.
func (m argon2Memory) fill() {
	const seeded = 2
	previous := func(at argon2Place) []ir.U64 {
		return m.load(m.block(at.lane, m.wrap(at.column.Add(m.number(m.columns-1)), m.columns)))
	}
	stateAt := func(at argon2Place) []ir.U32 {
		referred := m.block(m.reference(at, previous(at)[0]))
		for i := range argon2Cells {
			m.scratch.Prefetch(referred.Add(m.number(i)))
		}
		return []ir.U32{at.lane, at.column, at.index, at.finished, referred}
	}
	first := argon2Place{m.number(0), m.number(seeded), m.number(seeded), m.number(0)}
	ir.Repeat((m.Passes*m.columns-seeded)*m.Lanes, stateAt(first), func(_ ir.Trip, state []ir.U32) (next []ir.U32) {
		at := argon2Place{state[0], state[1], state[2], state[3]}
		if m.Lanes > 1 {
			next = stateAt(m.advance(at))
		}
		m.store(m.block(at.lane, at.column), m.compress(previous(at), m.load(state[4])))
		if m.Lanes == 1 {
			next = stateAt(m.advance(at))
		}
		return next
	})
}

// isZero is 1 or 0.
func isZero(x ir.U32) ir.U32 { return x.Min(x.Const(1)).Xor(x.Const(1)) }

// advance steps to the next lane. Their number is a power of two.
func (m argon2Memory) advance(at argon2Place) argon2Place {
	at.lane = at.lane.Add(m.number(1)).And(m.number(m.Lanes - 1))
	step := isZero(at.lane)
	next := at.index.Add(step)
	at.column, at.index = m.wrap(at.column.Add(step), m.columns), m.wrap(next, m.segment)
	at.finished = at.finished.Add(next.Sub(at.index)).Min(m.number(m.columns - m.segment))
	return at
}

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

// compress is G of section 3.5. A block is 8 by 8 pairs of words. A stream mixes all lines side by side.
func (m argon2Memory) compress(x, y []ir.U64) []ir.U64 {
	atOnce := 1
	if m.b.Streams {
		atOnce = 8
	}
	r := xorEach(x, y)
	z := slices.Clone(r)
	for _, step := range []struct{ between, within int }{{16, 2}, {2, 16}} { // the rows, and then the columns
		for first := 0; first < 8; first += atOnce {
			word := func(row, i int) *ir.U64 {
				line, inLine := first+i/4, 4*row+i%4
				return &z[line*step.between+inLine/2*step.within+inLine%2]
			}
			v := tabulate(4, func(row int) blaMkaRow { return tabulate(4*atOnce, func(i int) ir.U64 { return *word(row, i) }) })
			blake2bRowRound(v)
			for row := range v {
				for i, x := range v[row] {
					*word(row, i) = x
				}
			}
		}
	}
	return xorEach(z, r)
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
	for line := range slices.Chunk(r, ir.RowLength) {
		turned = append(turned, rotated(line, n)...)
	}
	return turned
}
