package ir

import "slices"

// RowLength is the number of words in a Row.
const RowLength = 4

// A Row is four words that are treated alike. It is a plain list of them, unless the builder is spread: then it is one
// word that differs between four neighbouring lanes, which all work on the same nonce. That gives a GPU four times
// the threads for the same scratch memory.
type Row[T Unsigned] []Word[T]

// NewSpreadBuilder starts an empty graph in which rows lie across lanes.
func NewSpreadBuilder() *Builder { return &Builder{f: &Func{}, spread: true} }

// RowSize is the length of a Row's slice.
func (b *Builder) RowSize() int {
	if b.spread {
		return 1
	}
	return RowLength
}

// Spread reports whether RowLength lanes work on each nonce. A Group's shuffles do not count: they lie in a loop.
func (f *Func) Spread() bool {
	return slices.ContainsFunc(f.Nodes, func(n Node) bool { return n.Op == OpShuffle })
}

// Rows takes words that are the same in every lane, four to a row.
func Rows[T Unsigned](words ...Word[T]) (rows []Row[T]) {
	for four := range slices.Chunk(words, RowLength) {
		row := Row[T](slices.Clone(four))
		if four[0].b.spread {
			row = row[:1]
			for i := 1; i < RowLength; i++ {
				row = row.With(i, Row[T]{four[i]})
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// Word is word i of the row, in every lane.
func (r Row[T]) Word(i int) Word[T] {
	if len(r) == RowLength {
		return r[i]
	}
	return r.shuffle(func(int) int { return i })[0]
}

// Turn is the row whose word i is r's word i+n, modulo 4.
func (r Row[T]) Turn(n int) Row[T] {
	n &= RowLength - 1
	if len(r) == RowLength {
		return slices.Concat(r[n:], r[:n])
	}
	return r.shuffle(func(i int) int { return (i + n) % RowLength })
}

// With is the row with word i taken from another.
func (r Row[T]) With(i int, other Row[T]) Row[T] {
	if len(r) == RowLength {
		return slices.Concat(r[:i], other[i:i+1], r[i+1:])
	}
	return r.where(func(word int) bool { return word == i }, other)
}

// SwapHalves exchanges the last two words of x with the first two of y.
func SwapHalves[T Unsigned](x, y Row[T]) (firsts, lasts Row[T]) {
	const half = RowLength / 2
	if len(x) == RowLength {
		return slices.Concat(x[:half], y[:half]), slices.Concat(x[half:], y[half:])
	}
	first, last := func(word int) bool { return word < half }, func(word int) bool { return word >= half }
	moved := x.where(first, y).Turn(half)
	return x.where(last, moved), y.where(first, moved)
}

// where takes some words of a spread row from another.
func (r Row[T]) where(taken func(word int) bool, other Row[T]) Row[T] {
	mask := perLane(r[0].b, func(lane int) uint32 {
		if taken(lane % RowLength) {
			return ^uint32(0)
		}
		return 0
	})
	masks := slices.Repeat([]U32{mask}, r[0].irType().Size()/4)
	return Row[T]{r[0].Xor(other[0]).And(Regroup[Word[T]](masks...)[0]).Xor(r[0])}
}

// Add is r plus each other row, word by word.
func (r Row[T]) Add(others ...Row[T]) Row[T] { return r.each(OpAdd, others) }

// Xor is r xor each other row.
func (r Row[T]) Xor(others ...Row[T]) Row[T] { return r.each(OpXor, others) }

// RotR rotates the bits of each word right.
func (r Row[T]) RotR(n int) Row[T] {
	result := slices.Clone(r)
	for i, x := range r {
		result[i] = x.RotR(n)
	}
	return result
}

func (r Row[T]) each(op Op, others []Row[T]) Row[T] {
	result := slices.Clone(r)
	for i := range result {
		for _, other := range others {
			result[i] = fold(op, result[i], other[i:i+1])
		}
	}
	return result
}

func perLane(b *Builder, value func(lane int) uint32) U32 {
	var table Table
	for lane := range WarpLanes {
		table.Words = append(table.Words, value(lane))
	}
	known := slices.IndexFunc(b.laneTables, func(t *Table) bool { return slices.Equal(t.Words, table.Words) })
	if known < 0 {
		known, b.laneTables = len(b.laneTables), append(b.laneTables, &table)
	}
	return record[U32](b, Node{Op: OpLane, Table: b.laneTables[known]})
}

func (r Row[T]) shuffle(from func(i int) int) Row[T] {
	source := perLane(r[0].b, func(lane int) uint32 { return uint32(lane&^(RowLength-1) + from(lane%RowLength)) })
	halves := Regroup[U32](r[0])
	for i, half := range halves {
		halves[i] = fold(OpShuffle, half, []U32{source})
	}
	return Regroup[Word[T]](halves...)
}
