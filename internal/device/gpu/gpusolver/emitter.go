package gpusolver

import (
	"unsafe"

	"adit/internal/compiler/ptx"
)

type operand = ptx.Operand

var (
	number = ptx.Number
	at     = ptx.At
)

// code adds shorthand and structured control to an assembly. Every number is an unsigned word.
type code struct{ *ptx.Assembly }

func (c code) copyOf(x operand) operand                { return c.Op("mov.u32", x) }
func (c code) add(x, y operand) operand                { return c.Op("add.u32", x, y) }
func (c code) sub(x, y operand) operand                { return c.Op("sub.u32", x, y) }
func (c code) mul(x, y operand) operand                { return c.Op("mul.lo.u32", x, y) }
func (c code) xor(x, y operand) operand                { return c.Op("xor.b32", x, y) }
func (c code) atMost(x operand, n int) operand         { return c.Op("min.u32", x, number(n)) }
func (c code) mad(x operand, n int, y operand) operand { return c.Op("mad.lo.u32", x, number(n), y) }
func (c code) shl(x operand, n int) operand            { return c.Op("shl.b32", x, number(n)) }
func (c code) shr(x operand, n int) operand            { return c.Op("shr.u32", x, number(n)) }
func (c code) lowBits(x operand, n int) operand        { return c.Op("and.b32", x, number(1<<n-1)) }
func (c code) low(x operand) operand                   { return c.lowBits(x, 16) }
func (c code) high(x operand) operand                  { return c.shr(x, 16) }
func (c code) halves(low, high operand) operand        { return c.Op("prmt.b32", low, high, number(0x5410)) }

// withLow replaces the low half of x.
func (c code) withLow(x, low operand) operand { return c.Op("prmt.b32", low, x, number(0x7610)) }

// window is the word that starts n bits into first and runs on into second.
func (c code) window(first, second operand, n int) operand {
	return c.Op("shf.l.wrap.b32", second, first, number(n))
}

// element is the global address of an element of so many words, in an array at base.
func (c code) element(base, index operand, words int) operand {
	return c.Wide("mad.wide.u32", index, number(words*wordBytes), base)
}

// word is the global address of a word of a table in a nonce's memory, whose rows have so many words.
func (c code) word(memory operand, table int, row operand, words int, column operand) operand {
	return c.element(memory, c.mad(row, words, c.add(column, number(table))), 1)
}

func (c code) load(address operand) operand       { return c.Op("ld.global.u32", address) }
func (c code) store(address, x operand)           { c.Do("st.global.u32", address, x) }
func (c code) loadShared(address operand) operand { return c.Op("ld.shared.u32", address) }
func (c code) storeShared(address, x operand)     { c.Do("st.shared.u32", address, x) }
func (c code) barrier()                           { c.Do("bar.sync", "0") }

// unless writes a body that threads skip if x and y compare so.
func (c code) unless(x operand, comparison string, y operand, body func()) {
	end := c.Label()
	c.DoIf(x, comparison, y, "bra", end)
	body()
	c.Mark(end)
}

// count writes a body that runs for first, first+step and so on below end, if at all.
func (c code) count(first, step, end operand, body func(i operand)) {
	i := c.copyOf(first)
	c.unless(i, "ge", end, func() { c.Loop(i, step, end, func() { body(i) }) })
}

// until writes a body that runs, if at all, until it has made x equal to end.
func (c code) until(x, end operand, body func()) {
	c.unless(x, "eq", end, func() {
		again := c.Label()
		c.Mark(again)
		body()
		c.DoIf(x, "ne", end, "bra", again)
	})
}

// times writes a body that runs for 0, 1 and so on below n. The first few trips are written out, since a warp
// takes those anyway and a short body then needs no branch.
func (c code) times(n operand, writtenOut int, body func(i operand)) {
	for i := range writtenOut {
		c.unless(n, "lt", number(i+1), func() { body(number(i)) })
	}
	c.count(number(writtenOut), "1", n, body)
}

// Every kernel has the nonces' memory at Scratch. The offsets are in ptx.Arguments.
const (
	memoryArgument = unsafe.Offsetof(ptx.Arguments{}.Scratch)
	firstArgument  = unsafe.Offsetof(ptx.Arguments{}.First)
	rootsArgument  = unsafe.Offsetof(ptx.Arguments{}.Source)
	treesArgument  = unsafe.Offsetof(ptx.Arguments{}.Sinks)
)

func (c code) firstNonce() operand { return c.Op("ld.param.u32", ptx.Argument(firstArgument)) }

// memoryOf is the address of the memory of a launch's i-th nonce.
func (c code) memoryOf(l *layout, i operand) operand {
	return c.element(c.Wide("ld.param.u64", ptx.Argument(memoryArgument)), i, l.words)
}

// A queue is a ptx.Queue whose records lie one after another.
type queue struct{ length, records, capacity operand }

func (c code) queue(argument uintptr) queue {
	var q ptx.Queue
	return queue{
		length:   at(c.Wide("ld.param.u64", ptx.Argument(argument+unsafe.Offsetof(q.Length))), 0),
		records:  c.Wide("ld.param.u64", ptx.Argument(argument+unsafe.Offsetof(q.Records))),
		capacity: c.Op("ld.param.u32", ptx.Argument(argument+unsafe.Offsetof(q.Capacity))),
	}
}
