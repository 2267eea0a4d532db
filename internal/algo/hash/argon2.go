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
	return ir.Regroup[ir.Byte](ir.Repeat(a.Lanes, zeros[uint64](b, argon2BlockWords), func(t ir.Trip, sum []ir.U64) []ir.U64 {
		return xorEach(sum, m.load(ir.TripConst(t, func(lane int) uint32 { return uint32(lane) }), m.number(m.columns-1)))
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

func (m argon2Memory) cell(lane, column ir.U32, i int) ir.U32 {
	return lane.Mul(m.number(m.columns)).Add(column).Mul(m.number(argon2Cells)).Add(m.number(i))
}

func (m argon2Memory) load(lane, column ir.U32) []ir.U64 {
	return slices.Concat(tabulate(argon2Cells, func(i int) []ir.U64 { return m.scratch.Load(m.cell(lane, column, i)) })...)
}

func (m argon2Memory) store(lane, column ir.U32, block []ir.U64) {
	for i := range argon2Cells {
		m.scratch.Store(m.cell(lane, column, i), block[i*argon2CellWords:][:argon2CellWords])
	}
}

// seed makes the first two blocks of each lane by H', of section 3.3: the first halves of a chain of 30 digests, and all
// of the next.
func (m argon2Memory) seed(h0 []ir.Byte) {
	const digestWords, half = 8, 4
	const halves = argon2BlockWords - digestWords
	rehash := func(message []ir.Byte) []ir.U64 {
		return ir.Regroup[ir.U64](sizedBLAKE2b(8*digestWords)(m.b, message)...)
	}
	ir.Repeat(2*m.Lanes, zeros[uint32](m.b, 1), func(_ ir.Trip, counter []ir.U32) []ir.U32 {
		lane, column := counter[0].Shr(1), counter[0].And(m.number(1))
		v := rehash(slices.Concat(le32(m.b, 8*argon2BlockWords), h0, ir.Regroup[ir.Byte](column, lane)))
		// The halves slide through the loop's state, and the next digest follows them.
		m.store(lane, column, ir.Repeat(halves/half, slices.Concat(zeros[uint64](m.b, halves), v), func(_ ir.Trip, block []ir.U64) []ir.U64 {
			return slices.Concat(block[half:halves+half], rehash(ir.Regroup[ir.Byte](block[halves:]...)))
		}))
		return []ir.U32{counter[0].Add(m.number(1))}
	})
}

// An argon2Place is how far the filling has come. It is loop-carried, since the loop has too many trips for a table.
type argon2Place struct {
	lane     ir.U32 // the first of those that the trip works on
	column   ir.U32
	index    ir.U32 // of the column in its slice
	finished ir.U32 // columns of earlier slices that a block may refer to
}

// fill makes all other blocks, column by column. The blocks of a column do not depend on each other, so a trip makes two
// where there are as many lanes. A GPU's thread has hardly registers for one.
func (m argon2Memory) fill() {
	atOnce := min(m.Lanes, 2)
	if m.b.Warps {
		atOnce = 1
	}
	const seeded = 2
	trips := (m.Passes*m.columns - seeded) * m.Lanes / atOnce
	ir.Repeat(trips, ir.Consts[uint32](m.b, 0, seeded, seeded, 0), func(_ ir.Trip, state []ir.U32) []ir.U32 {
		at := argon2Place{state[0], state[1], state[2], state[3]}
		lanes := tabulate(atOnce, func(i int) ir.U32 { return at.lane.Add(m.number(i)).And(m.number(m.Lanes - 1)) })
		sums := tabulate(atOnce, func(i int) []ir.U64 {
			previous := m.load(lanes[i], m.wrap(at.column.Add(m.number(m.columns-1)), m.columns))
			return xorEach(previous, m.load(m.reference(at, lanes[i], previous[0])))
		})
		for i, sum := range sums {
			m.store(lanes[i], at.column, argon2Compress(sum))
		}
		at = m.advance(at, atOnce)
		return []ir.U32{at.lane, at.column, at.index, at.finished}
	})
}

// isZero is 1 or 0.
func isZero(x ir.U32) ir.U32 { return x.Min(x.Const(1)).Xor(x.Const(1)) }

// advance steps over some lanes. Their whole number is a power of two.
func (m argon2Memory) advance(at argon2Place, lanes int) argon2Place {
	at.lane = at.lane.Add(m.number(lanes)).And(m.number(m.Lanes - 1))
	step := isZero(at.lane)
	next := at.index.Add(step)
	at.column, at.index = m.wrap(at.column.Add(step), m.columns), m.wrap(next, m.segment)
	at.finished = at.finished.Add(next.Sub(at.index)).Min(m.number(m.columns - m.segment))
	return at
}

// reference is the block that the first word of the previous one names, by section 3.4.
func (m argon2Memory) reference(at argon2Place, own ir.U32, random ir.U64) (lane, column ir.U32) {
	j, one := ir.Regroup[ir.U32](random), m.number(1)
	inFirstSlice := isZero(at.finished)
	lane = ir.Pick(inFirstSlice, [][]ir.U32{{j[1].And(m.number(m.Lanes - 1))}, {own}})[0]
	// The column before is never named. Of another lane, neither is any in this slice.
	excluded := ir.Pick(isZero(lane.Xor(own)), [][]ir.U32{{at.index.Add(isZero(at.index))}, {one}})[0]
	size := at.finished.Add(at.index).Sub(excluded)
	back := excluded.Add(one, size.MulHigh(j[0].MulHigh(j[0])))
	return lane, m.wrap(at.column.Add(m.number(m.columns)).Sub(back), m.columns)
}

// argon2Compress is G of section 3.5, given the xor of its two blocks. That is 8 by 8 pairs of words.
func argon2Compress(r []ir.U64) []ir.U64 {
	z := slices.Clone(r)
	for _, step := range []struct{ between, within int }{{16, 2}, {2, 16}} { // the rows, and then the columns
		for line := range 8 {
			place := func(i int) int { return line*step.between + i/2*step.within + i%2 }
			rows := ir.Rows(tabulate(16, func(i int) ir.U64 { return z[place(i)] })...)
			v := tabulate(len(rows), func(i int) blaMkaRow { return blaMkaRow(rows[i]) })
			blake2bRowRound(v)
			for i := range 16 {
				z[place(i)] = ir.Row[uint64](v[i/4]).Word(i % 4)
			}
		}
	}
	return xorEach(z, r)
}

// A blaMkaRow adds as section 3.6 does: with twice the product of the low halves.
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

func (r blaMkaRow) Turn(n int) blaMkaRow { return blaMkaRow(ir.Row[uint64](r).Turn(n)) }
