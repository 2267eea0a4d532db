package hash

import (
	"encoding/binary"
	"slices"
	"sync"

	"adit/internal/compiler/ir"
)

// Tiger is the hash of Anderson and Biham, "Tiger: A Fast New Hash Function", with its original padding.
func Tiger(b *ir.Builder, message []ir.Byte) []ir.Byte {
	boxes := tigerSBoxes()
	lookup := func(box int, word ir.U64, place int) ir.U64 {
		x := ir.Regroup[ir.Byte](word)[place]
		return ir.Regroup[ir.U64](tabulate(8, func(i int) ir.Byte { return boxes[box][i].Of(x) })...)[0]
	}
	h := ir.Consts(b, tigerIV...)
	for _, block := range blocks(pad(b, message, 0x01, 64, littleEndian(8*len(message), 8)), 64) {
		h = tigerCompress(h, ir.Regroup[ir.U64](block...), lookup)
	}
	return ir.Regroup[ir.Byte](h...)
}

var tigerIV = []uint64{0x0123456789abcdef, 0xfedcba9876543210, 0xf096a5b4c3b2e187}

// A tigerWord is a recorded word or a plain one, because Tiger makes its S-boxes by running itself.
type tigerWord[W any] interface {
	Const(uint64) W
	Add(...W) W
	Sub(...W) W
	Mul(...W) W
	Xor(...W) W
	Shl(int) W
	Shr(int) W
}

// tigerCompress is given the way to look one byte of a word up in one of the four S-boxes.
func tigerCompress[W tigerWord[W]](h, block []W, lookup func(box int, word W, place int) W) []W {
	a, b, c, x := h[0], h[1], h[2], slices.Clone(block)
	for pass, factor := range []uint64{5, 7, 9} {
		if pass > 0 {
			tigerSchedule(x)
		}
		for _, word := range x {
			c = c.Xor(word)
			a = a.Sub(lookup(0, c, 0).Xor(lookup(1, c, 2), lookup(2, c, 4), lookup(3, c, 6)))
			b = b.Add(lookup(3, c, 1).Xor(lookup(2, c, 3), lookup(1, c, 5), lookup(0, c, 7))).Mul(b.Const(factor))
			a, b, c = b, c, a
		}
	}
	return []W{a.Xor(h[0]), b.Sub(h[1]), c.Add(h[2])}
}

func tigerSchedule[W tigerWord[W]](x []W) {
	word := func(i int) *W { return &x[i%8] }
	// Each triple of steps subtracts from one word, xors into the next and adds to the third.
	triple := func(i int, mask W) {
		*word(i) = (*word(i)).Sub((*word(i + 7)).Xor(mask))
		*word(i + 1) = (*word(i + 1)).Xor(*word(i))
		*word(i + 2) = (*word(i + 2)).Add(*word(i + 1))
	}
	not := func(i int) W { return x[i].Xor(x[i].Const(^uint64(0))) }
	triple(0, x[0].Const(0xa5a5a5a5a5a5a5a5))
	triple(3, not(1).Shl(19))
	triple(6, not(4).Shr(23))
	triple(1, not(7).Shl(19))
	triple(4, not(2).Shr(23))
	x[7] = x[7].Sub(x[6].Xor(x[6].Const(0x0123456789abcdef)))
}

// tigerSBoxes holds each S-box as eight, one for each byte of its entries. They start as the identity, and are
// shuffled as in Anderson and Biham, "Generation of the S boxes of Tiger".
var tigerSBoxes = sync.OnceValue(func() *[4][8]ir.SBox {
	const passes, title = 5, "Tiger - A Fast New Hash Function, by Ross Anderson and Eli Biham"
	var boxes [4][8]ir.SBox
	for i := range 32 {
		boxes[i/8][i%8] = ir.SBox(tabulate(256, func(x int) byte { return byte(x) }))
	}
	lookup := func(box int, word number, place int) (entry number) {
		for i := range boxes[box] {
			entry |= number(boxes[box][i][byte(word>>(8*place))]) << (8 * i)
		}
		return entry
	}
	block := tabulate(8, func(i int) number { return number(binary.LittleEndian.Uint64([]byte(title[8*i:]))) })
	h := tabulate(3, func(i int) number { return number(tigerIV[i]) })
	for step := range passes * 256 * 4 {
		if step%3 == 0 {
			h = tigerCompress(h, block, lookup)
		}
		for i := range 8 {
			box, x, y := &boxes[step%4][i], byte(step/4), byte(h[step%3]>>(8*i))
			box[x], box[y] = box[y], box[x]
		}
	}
	return &boxes
})

// A number is a tigerWord that is computed at once.
type number uint64

func (number) Const(c uint64) number { return number(c) }
func (x number) Add(ys ...number) number {
	return x.fold(ys, func(x, y number) number { return x + y })
}
func (x number) Sub(ys ...number) number {
	return x.fold(ys, func(x, y number) number { return x - y })
}
func (x number) Mul(ys ...number) number {
	return x.fold(ys, func(x, y number) number { return x * y })
}
func (x number) Xor(ys ...number) number {
	return x.fold(ys, func(x, y number) number { return x ^ y })
}
func (x number) Shl(n int) number { return x << n }
func (x number) Shr(n int) number { return x >> n }

func (x number) fold(ys []number, op func(x, y number) number) number {
	for _, y := range ys {
		x = op(x, y)
	}
	return x
}
