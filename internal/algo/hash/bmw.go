package hash

import (
	"slices"

	"adit/internal/compiler/ir"
)

// bmw is one word size of Gligoroski and others, "Cryptographic Hash Function Blue Midnight Wish" (2009).
type bmw[T ir.Unsigned] struct {
	ivStart    int       // the initial value's bytes count up from this
	sRotations [4][2]int // of s0 to s3
	rRotations [7]int    // of r1 to r7
}

// BMW256 is BMW-256.
func BMW256(b *ir.Builder, message []ir.Byte) []ir.Byte {
	w := bmw[uint32]{0x40, [4][2]int{{4, 19}, {8, 23}, {12, 25}, {15, 29}}, [7]int{3, 7, 13, 16, 19, 23, 27}}
	return w.hash(b, message)
}

// BMW512 is BMW-512.
func BMW512(b *ir.Builder, message []ir.Byte) []ir.Byte {
	w := bmw[uint64]{0x80, [4][2]int{{4, 37}, {13, 43}, {19, 53}, {28, 59}}, [7]int{5, 11, 27, 32, 37, 43, 53}}
	return w.hash(b, message)
}

func (w bmw[T]) hash(b *ir.Builder, message []ir.Byte) []ir.Byte {
	blockSize := 16 * wordSize[T]()
	h := ir.Consts(b, bigEndianWords[T](tabulate(blockSize, func(i int) byte { return byte(w.ivStart + i) }))...)
	for _, block := range blocks(pad(b, message, 0x80, blockSize, littleEndian(8*len(message), 8)), blockSize) {
		h = w.compress(h, ir.Regroup[ir.Word[T]](block...))
	}
	final := tabulate(16, func(i int) T { return ^T(0)/3*2&^0xf + T(i) }) // aa...a0 and up
	return ir.Regroup[ir.Byte](w.compress(ir.Consts(b, final...), h)[8:]...)
}

func (w bmw[T]) compress(h, m []ir.Word[T]) []ir.Word[T] {
	return bmwFold(w.expand(w.transform(h, m), h, m), m)
}

// transform is f0.
func (w bmw[T]) transform(h, m []ir.Word[T]) []ir.Word[T] {
	x := xorEach(m, h)
	pick := func(indexes []int) []ir.Word[T] {
		return tabulate(len(indexes), func(i int) ir.Word[T] { return x[indexes[i]] })
	}
	return tabulate(16, func(j int) ir.Word[T] {
		plus, minus := pick(bmwTerms[j].plus), pick(bmwTerms[j].minus)
		return w.s(j%5, plus[0].Add(plus[1:]...).Sub(minus...)).Add(h[(j+1)%16])
	})
}

var bmwTerms = [16]struct{ plus, minus []int }{
	{[]int{5, 10, 13, 14}, []int{7}}, {[]int{6, 11, 14}, []int{8, 15}},
	{[]int{0, 7, 9, 15}, []int{12}}, {[]int{0, 8, 13}, []int{1, 10}},
	{[]int{1, 2, 9}, []int{11, 14}}, {[]int{3, 10, 15}, []int{2, 12}},
	{[]int{4, 13}, []int{0, 3, 11}}, {[]int{1}, []int{4, 5, 12, 14}},
	{[]int{2, 13}, []int{5, 6, 15}}, {[]int{0, 6, 14}, []int{3, 7}},
	{[]int{8, 15}, []int{1, 4, 7}}, {[]int{8, 9}, []int{0, 2, 5}},
	{[]int{1, 3, 10}, []int{6, 9}}, {[]int{2, 4, 7, 10, 11}, nil},
	{[]int{3, 8}, []int{5, 11, 12}}, {[]int{12, 13}, []int{4, 6, 9}},
}

// expand is f1: two rounds of expand1 and fourteen of expand2.
func (w bmw[T]) expand(q, h, m []ir.Word[T]) []ir.Word[T] {
	turned := func(i int) ir.Word[T] { return m[i%16].RotL(i%16 + 1) }
	// expand2 takes seven words as they are, and shares six of them with the round two before.
	var plain [2]ir.Word[T]
	for j := range 16 {
		k := q[0].Const(T(16+j) * (^T(0) / 3 >> 4)) // a multiple of 05...55
		sum := turned(j).Add(turned(j + 3)).Sub(turned(j + 10)).Add(k).Xor(h[(j+7)%16])
		if j < 2 {
			q = append(q, sum.Add(tabulate(16, func(i int) ir.Word[T] { return w.s((i+1)%4, q[j+i]) })...))
			continue
		}
		if j < 4 {
			plain[j%2] = q[j].Add(q[j+2], q[j+4], q[j+6], q[j+8], q[j+10], q[j+12])
		} else {
			plain[j%2] = plain[j%2].Add(q[j+12]).Sub(q[j-2])
		}
		sum = sum.Add(tabulate(7, func(i int) ir.Word[T] { return q[j+2*i+1].RotL(w.rRotations[i]) })...)
		q = append(q, sum.Add(plain[j%2], w.s(4, q[j+14]), w.s(5, q[j+15])))
	}
	return q
}

// s is s0 to s5.
func (w bmw[T]) s(i int, x ir.Word[T]) ir.Word[T] {
	if i >= 4 {
		return x.Shr(i - 3).Xor(x)
	}
	return x.Shr(1+i/2).Xor(x.Shl([4]int{3, 2, 1, 2}[i]), x.RotL(w.sRotations[i][0]), x.RotL(w.sRotations[i][1]))
}

// bmwFold is f2. A negative shift is to the right.
func bmwFold[T ir.Unsigned](q, m []ir.Word[T]) []ir.Word[T] {
	shift := func(x ir.Word[T], n int) ir.Word[T] {
		if n < 0 {
			return x.Shr(-n)
		}
		return x.Shl(n)
	}
	xl := q[16].Xor(q[17:24]...)
	xh := xl.Xor(q[24:]...)
	low := tabulate(8, func(i int) ir.Word[T] {
		byXH, byQ := [8]int{5, -7, -5, -1, -3, 6, -4, -11}[i], [8]int{-5, 8, 5, 5, 0, -6, 6, 2}[i]
		return shift(xh, byXH).Xor(shift(q[16+i], byQ), m[i]).Add(xl.Xor(q[24+i], q[i]))
	})
	return slices.Concat(low, tabulate(8, func(i int) ir.Word[T] {
		byXL := [8]int{8, -6, 6, 4, -3, -4, -7, -2}[i]
		return low[(i+4)%8].RotL(9+i).Add(xh.Xor(q[24+i], m[8+i]), shift(xl, byXL).Xor(q[16+(i+7)%8], q[8+i]))
	}))
}
