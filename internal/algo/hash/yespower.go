package hash

import (
	"math/bits"
	"slices"

	"adit/internal/compiler/ir"
)

// Yespower is the memory-hard part of Openwall's yespower, whose specification is its reference code. It fills N rows of
// 128R bytes, each from the last and an earlier one, and then rewrites a third of them. A row is mixed piece by piece,
// with lookups in tables that the nonce makes first.
type Yespower struct {
	N, R int
	Old  bool // version 0.5, which coins call yescrypt; the other is 1.0
}

// A piece is four blocks, of which a lane of a spread graph has one. Its words stay in the order of Salsa's diagonals,
// and pwxform multiplies them so.
const pieceBytes = 64

// YespowerSeedSize is how many bytes version 1.0 takes from PBKDF2.
const YespowerSeedSize = 2 * pieceBytes

// Mix is version 1.0's SMix. It takes the seed to the last piece.
func (y Yespower) Mix(b *ir.Builder, seed []ir.Byte) []ir.Byte {
	m := y.open(b)
	defer m.memory.Release()
	words := ir.Regroup[ir.U32](seed...)
	m.store(m.number(0), toDiagonals(words[:16]))
	m.store(m.number(m.pieceCells), toDiagonals(words[16:]))
	m.makeTables()
	m.repeat(y.R-1, []ir.U32{m.row(m.number(0))}, func(from []ir.U32) {
		to := from[0].Add(m.number(2 * m.pieceCells))
		m.mixRow(2, from[0], to, nil)
		from[0] = to
	})
	m.smix()
	return ir.Regroup[ir.Byte](fromDiagonals(m.load(m.row(m.number(y.N)).Add(m.number(m.rowCells() - m.pieceCells))))...)
}

// MixOld is version 0.5 from the SHA-256 of the message to the second PBKDF2. Those are loops here, since a whole row
// passes between them and SMix. It takes a message of 64 to 112 bytes, in whole words.
func (y Yespower) MixOld(b *ir.Builder, message, digest []ir.Byte) []ir.Byte {
	m := y.open(b)
	defer m.memory.Release()
	prf := newSHA256MAC(b, digest)
	prf.absorb(message[:64])
	m.repeat(2*y.R, []ir.U32{m.row(m.number(0)), m.number(1)}, func(state []ir.U32) {
		to, counter := &state[0], &state[1]
		var piece []ir.Byte
		for range 2 {
			piece = append(piece, prf.finish(b, slices.Concat(message[64:], ir.ToBigEndian(*counter)))...)
			*counter = counter.Add(m.number(1))
		}
		m.store(*to, toDiagonals(ir.Regroup[ir.U32](piece...)))
		*to = to.Add(m.number(m.pieceCells))
	})
	first := m.load(m.row(m.number(0)))
	m.store(m.number(0), first)
	m.store(m.number(m.pieceCells), m.load(m.row(m.number(0)).Add(m.number(m.pieceCells))))
	m.makeTables()
	m.memory.KeepHead()
	m.smix()

	prf = newSHA256MAC(b, ir.Regroup[ir.Byte](fromDiagonals(first)[:8]...))
	prf.inner = m.repeat(2*y.R, append(prf.inner, m.row(m.number(y.N))), func(state []ir.U32) {
		copy(state, sha256Block(state[:8], ir.Regroup[ir.Byte](fromDiagonals(m.load(state[8]))...)))
		state[8] = state[8].Add(m.number(m.pieceCells))
	})[:8]
	prf.length += 2 * y.R * pieceBytes
	return prf.finish(b, ir.Consts(b, bigEndian(1, 4)...))
}

// A yespowerMixer's memory holds the tables, then the N rows, and then the row in hand. A cell is a block.
type yespowerMixer struct {
	Yespower
	b      *ir.Builder
	memory ir.Scratch[ir.Block]

	pieceCells          int
	tables, tableCells  int // a table has so many entries, which are cells unless the graph is spread
	rounds, salsaRounds int
	roles               []ir.U32 // the first cells of S0, S1 and S2, and then the entry that is written next
}

func (y Yespower) open(b *ir.Builder) *yespowerMixer {
	m := &yespowerMixer{Yespower: y, b: b, pieceCells: b.RowSize(), tables: 3, tableCells: 2048, rounds: 3, salsaRounds: 2}
	head := 0 // version 1.0 keeps writing to its tables
	if y.Old {
		m.tables, m.tableCells, m.rounds, m.salsaRounds = 2, 256, 6, 8
		head = m.tables * m.tableCells
	}
	m.memory = ir.NewHeadedScratch[ir.Block](b, m.firstRow()+(y.N+1)*m.rowCells(), head)
	m.roles = m.firstRoles()
	return m
}

func (m *yespowerMixer) firstRoles() []ir.U32 {
	return []ir.U32{m.number(0), m.number(m.tableCells), m.number(2 * m.tableCells), m.number(0)}
}

func (m *yespowerMixer) number(n int) ir.U32 { return ir.Const(m.b, uint32(n)) }

func (m *yespowerMixer) rowCells() int { return 2 * m.R * m.pieceCells }

func (m *yespowerMixer) firstRow() int { return m.tables * m.tableCells / ir.RowLength * m.pieceCells }

func (m *yespowerMixer) row(i ir.U32) ir.U32 {
	return i.Mul(m.number(m.rowCells())).Add(m.number(m.firstRow()))
}

func (m *yespowerMixer) load(cell ir.U32) []ir.Block {
	return tabulate(m.pieceCells, func(i int) ir.Block { return m.memory.Load(cell.Add(m.number(i)))[0] })
}

func (m *yespowerMixer) store(cell ir.U32, piece []ir.Block) {
	for i, x := range piece {
		m.memory.Store(cell.Add(m.number(i)), []ir.Block{x})
	}
}

// repeat loops over the tables' roles and some more words, which the body changes in place.
func (m *yespowerMixer) repeat(n int, more []ir.U32, body func(more []ir.U32)) []ir.U32 {
	more, _ = m.repeatWithPiece(n, more, nil, func(more []ir.U32, _ []ir.Block) { body(more) })
	return more
}

func (m *yespowerMixer) repeatWithPiece(n int, more []ir.U32, piece []ir.Block, body func([]ir.U32, []ir.Block)) ([]ir.U32, []ir.Block) {
	count := len(more)
	words, piece := ir.RepeatPair(n, slices.Concat(more, m.roles), piece, func(_ ir.Trip, words []ir.U32, piece []ir.Block) {
		m.roles = slices.Clone(words[count:])
		body(words[:count:count], piece)
		copy(words[count:], m.roles)
	})
	m.roles = words[count:]
	return words[:count:count], piece
}

// makeTables is the first SMix1, on rows of two pieces with Salsa alone. Its last result begins the first of the N rows.
func (m *yespowerMixer) makeTables() {
	rowCells := 2 * m.pieceCells
	row := func(i ir.U32) ir.U32 { return i.Mul(m.number(rowCells)) }
	m.fill(m.firstRow()/rowCells, rowCells, row, func(from, to ir.U32, other *otherRow) {
		pieces := [][]ir.Block{m.input(from, other, m.number(0)), m.input(from, other, m.number(m.pieceCells))}
		x := m.salsa(xorEach(pieces[1], pieces[0]))
		m.store(to, x)
		m.store(to.Add(m.number(m.pieceCells)), m.salsa(xorEach(x, pieces[1])))
	})
}

// An otherRow is xored into the one that is mixed.
type otherRow struct {
	start     ir.U32
	rewritten bool // with the sum
}

func (m *yespowerMixer) input(row ir.U32, other *otherRow, offset ir.U32) []ir.Block {
	x := m.load(row.Add(offset))
	if other != nil {
		x = xorEach(x, m.load(other.start.Add(offset)))
	}
	return x
}

// integerify is the first word of a row's last piece.
func (m *yespowerMixer) integerify(row ir.U32, cells int) ir.U32 {
	return fromDiagonals(m.load(row.Add(m.number(cells - m.pieceCells))))[0]
}

// fill is SMix1: it makes rows 1 to n. From the third on, each also takes one of the latest power of two of them.
func (m *yespowerMixer) fill(n, cells int, row func(ir.U32) ir.U32, mix func(from, to ir.U32, other *otherRow)) {
	step := func(i *ir.U32, other *otherRow) {
		from := row(*i)
		*i = i.Add(m.number(1))
		mix(from, row(*i), other)
	}
	m.repeat(2, []ir.U32{m.number(0)}, func(i []ir.U32) { step(&i[0], nil) })
	m.repeat(n-2, []ir.U32{m.number(2)}, func(i []ir.U32) {
		window := i[0].Shr(1)
		for by := 1; by < bits.Len(uint(n)); by *= 2 {
			window = window.Or(window.Shr(by))
		}
		step(&i[0], &otherRow{start: row(m.integerify(row(i[0]), cells).And(window).Add(i[0].And(window)))})
	})
}

// smix fills the rows and visits an even number of them. Version 0.5 may leave the last two as they are.
func (m *yespowerMixer) smix() {
	m.fill(m.N, m.rowCells(), m.row, func(from, to ir.U32, other *otherRow) { m.mixRow(2*m.R, from, to, other) })
	visit := func(n int, rewritten bool) {
		m.repeat(n, nil, func([]ir.U32) {
			x := m.row(m.number(m.N))
			m.mixRow(2*m.R, x, x, &otherRow{m.row(m.integerify(x, m.rowCells()).And(m.number(m.N - 1))), rewritten})
		})
	}
	third := (m.N + 2) / 3
	if m.Old && third%2 == 1 {
		visit(third-1, true)
		visit(2, false)
	} else {
		visit(third+third%2, true)
	}
}

// mixRow is BlockMix with pwxform. A spread graph has nothing else to hide the wait for a piece, so it loads one ahead.
func (m *yespowerMixer) mixRow(pieces int, from, to ir.U32, other *otherRow) {
	ahead := min(6, pieces) // about a wait for memory, and no further than the next row
	last := m.number((pieces - 1) * m.pieceCells)
	for i := 0; other != nil && i < ahead; i++ {
		m.memory.Prefetch(other.start.Add(m.number(i * m.pieceCells)))
	}
	read := func(cell ir.U32) []ir.Block { // the terms stay apart, since their xor would wait for both
		terms := m.memory.Load(from.Add(cell))
		if other != nil {
			terms = append(terms, m.memory.Load(other.start.Add(cell))...)
		}
		return terms
	}
	state := m.input(from, other, last)
	if m.pieceCells == 1 {
		state = append(state, read(m.number(0))...)
	}
	_, state = m.repeatWithPiece(pieces, []ir.U32{m.number(0)}, state, func(offset []ir.U32, state []ir.Block) {
		at, x, early := offset[0], state[:m.pieceCells], state[m.pieceCells:]
		if other != nil {
			m.memory.Prefetch(other.start.Add(at, m.number(ahead*m.pieceCells)))
		}
		if m.b.Streams && to != from { // a CPU reads a line before it writes it
			m.memory.Prefetch(to.Add(at, m.number(ahead*m.pieceCells)))
		}
		for i := range x {
			cell, terms := at.Add(m.number(i)), slices.Clone(early)
			if len(early) == 0 {
				terms = read(cell)
			} else {
				copy(early, read(at.Add(m.number(1)).Min(last)))
			}
			input := terms[0].Xor(terms[1:]...)
			if other != nil && other.rewritten {
				m.memory.Store(other.start.Add(cell), []ir.Block{input})
			}
			x[i] = x[i].Xor(input)
		}
		m.pwxform(x)
		m.store(to.Add(at), x)
		offset[0] = at.Add(m.number(m.pieceCells))
	})
	m.store(to.Add(last), m.salsa(state[:m.pieceCells]))
}

// pwxform changes a piece in place. A part may read what an earlier one has just stored.
func (m *yespowerMixer) pwxform(x []ir.Block) {
	roles := m.roles
	if m.Old { // they never change, and as constants they become part of each load
		roles = m.firstRoles()
	}
	s0, s1, s2, next := roles[0], roles[1], roles[2], roles[3]
	written := 0
	for round := range m.rounds {
		for j := range x {
			entry := func(table ir.U32, half int) []ir.U64 {
				return ir.Regroup[ir.U64](m.memory.LoadHead(table.Add(ir.Regroup[ir.U32](x[j])[half].Shr(4).And(m.number(m.tableCells - 1)))))
			}
			flipped, added, words := entry(s1, 1), entry(s0, 0), ir.Regroup[ir.U64](x[j])
			x[j] = ir.Regroup[ir.Block](tabulate(2, func(k int) ir.U64 { return words[k].Shr(32).Mul(lowHalf(words[k])).Add(added[k]).Xor(flipped[k]) })...)[0]
			if !m.Old && (round == 0 || j < 2) {
				m.memory.Store(roles[j%2].Add(next, m.number(written/2)), x[j:j+1])
				written++
			}
		}
	}
	if !m.Old {
		m.roles = []ir.U32{s2, s0, s1, next.Add(m.number(written / 2)).And(m.number(m.tableCells - 1))}
	}
}

func (m *yespowerMixer) salsa(piece []ir.Block) []ir.Block {
	x := fromDiagonals(piece)
	for range m.salsaRounds / 2 {
		salsaDoubleRound(x)
	}
	return ir.Regroup[ir.Block](addEach(ir.Regroup[ir.U32](toDiagonals(x)...), ir.Regroup[ir.U32](piece...))...)
}

// toDiagonals makes a piece. The same word of each of its blocks is a row.
func toDiagonals(words []ir.U32) []ir.Block {
	rows := ir.Rows(tabulate(16, func(i int) ir.U32 { return words[5*(i%4*4+i/4)%16] })...)
	return ir.Regroup[ir.Block](tabulate(4*len(rows[0]), func(i int) ir.U32 { return rows[i%4][i/4] })...)
}

func fromDiagonals(piece []ir.Block) []ir.U32 {
	own := ir.Regroup[ir.U32](piece...)
	return tabulate(16, func(i int) ir.U32 {
		block, word := 13*i%16/4, 13*i%4
		return ir.Row[uint32](tabulate(len(piece), func(j int) ir.U32 { return own[4*j+word] })).Word(block)
	})
}
