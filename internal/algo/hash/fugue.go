package hash

import (
	"slices"
	"sync"

	"adit/internal/compiler/ir"
)

// fugue is one size of Halevi, Hall and Jutla, "The Hash Function Fugue" (2009). A word of the state is a column,
// with row 0 in its lowest byte.
type fugue struct {
	columns     int
	k           int // sub-rounds for each word of input; the digest too has this many parts, of four columns
	blankRounds int // rounds without input, at the start of the final round
}

// Fugue256 is Fugue-256.
func Fugue256(b *ir.Builder, message []ir.Byte) []ir.Byte { return fugue{30, 2, 5}.hash(b, message) }

// Fugue512 is Fugue-512.
func Fugue512(b *ir.Builder, message []ir.Byte) []ir.Byte { return fugue{36, 4, 8}.hash(b, message) }

func (f fugue) hash(b *ir.Builder, message []ir.Byte) []ir.Byte {
	iv := f.run(b, nil, ir.Consts(b, bigEndian(128*f.k, 4)...))
	padded := slices.Concat(zeroFill(b, message, 4), ir.Consts(b, bigEndian(8*len(message), 8)...))
	return ir.Regroup[ir.Byte](f.run(b, iv, padded)...)
}

func (f fugue) run(b *ir.Builder, iv []ir.U32, input []ir.Byte) []ir.U32 {
	s := slices.Concat(zeros[uint32](b, f.columns-len(iv)), iv)
	for _, word := range ir.Regroup[ir.U32](input...) {
		f.tix(s, word)
		s = f.subRounds(s)
	}
	s = ir.Repeat(f.blankRounds, s, func(_ ir.Trip, s []ir.U32) []ir.U32 { return f.subRounds(s) })
	stride := f.columns / f.k
	s = ir.Repeat(13, s, func(_ ir.Trip, s []ir.U32) []ir.U32 {
		for step := range f.k {
			f.spread(s, step)
			s = rotated(s, (step+1)/f.k-stride) // the last step turns one column less
			fugueSMIX(s)
		}
		return s
	})
	f.spread(s, 0)
	digest := slices.Clone(s[1:5])
	for part := 1; part < f.k; part++ {
		digest = append(digest, s[part*stride:][:4]...)
	}
	return digest
}

// tix takes in a word.
func (f fugue) tix(s []ir.U32, word ir.U32) {
	s[6*f.k-2] = s[6*f.k-2].Xor(s[0])
	s[0], s[8] = word, s[8].Xor(word)
	for i := range f.k - 1 {
		s[3*i+1] = s[3*i+1].Xor(s[3*i+24])
	}
}

// subRounds is ROR3, CMIX and SMIX, k times.
func (f fugue) subRounds(s []ir.U32) []ir.U32 {
	for range f.k {
		s = rotated(s, -3)
		for _, start := range []int{0, f.columns / 2} {
			copy(s[start:], xorEach(s[start:][:3], s[4:]))
		}
		fugueSMIX(s)
	}
	return s
}

// spread adds column 0 to a column of each part of the state, in a step of the final round.
func (f fugue) spread(s []ir.U32, step int) {
	s[4] = s[4].Xor(s[0])
	for part := 1; part < f.k; part++ {
		column := part * f.columns / f.k
		if part <= step {
			column++
		}
		s[column] = s[column].Xor(s[0])
	}
}

// fugueSMIX substitutes the first four columns and applies the Super-Mix. Each byte times its column of M serves
// both the sum down the state's column and the sum along its row, which leaves out the diagonal.
func fugueSMIX(s []ir.U32) {
	var alongRow [4][]ir.U32
	columnSums := tabulate(4, func(column int) []ir.Byte {
		var products []ir.U32
		for row, x := range ir.Regroup[ir.Byte](s[column]) {
			products = append(products, ir.Linear[uint32](fugueM()[row], ir.AESSBox.Of(x)))
			if row != column {
				alongRow[row] = append(alongRow[row], products[row])
			}
		}
		return ir.Regroup[ir.Byte](products[0].Xor(products[1:]...))
	})
	rowSums := tabulate(4, func(row int) []ir.Byte { return ir.Regroup[ir.Byte](alongRow[row][0].Xor(alongRow[row][1:]...)) })
	for column := range 4 {
		down := tabulate(4, func(row int) ir.Byte { return columnSums[(row+column)%4][row] })
		// M has a one on its diagonal and a one below it, so columns 0 and 1 get the same bytes of the row sums.
		along := tabulate(4, func(row int) ir.Byte { return rowSums[row][(row+max(column, 1))%4] })
		s[column] = ir.Regroup[ir.U32](down...)[0].Xor(ir.Regroup[ir.U32](along...)...)
	}
}

// fugueM holds each column of the matrix M as a matrix of its own.
var fugueM = sync.OnceValue(func() []*ir.Matrix {
	m := ir.AESField.Circulant(1, 4, 7, 1)
	return tabulate(4, func(i int) *ir.Matrix { return &ir.Matrix{Rows: m.Rows, Columns: m.Columns[i : i+1]} })
})
