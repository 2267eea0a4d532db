package gpusolver

import (
	"unsafe"

	"adit/internal/compiler/ptx"
)

type operand = ptx.Operand

var (
	number = ptx.Number[int]
	at     = ptx.At
)

// An emitter adds shorthand and structured control flow to an assembly. Every number is an unsigned 32-bit word.
type emitter struct{ *ptx.Assembly }

func (e emitter) copyOf(x operand) operand                { return e.Op("mov.u32", x) }
func (e emitter) add(x, y operand) operand                { return e.Op("add.u32", x, y) }
func (e emitter) sub(x, y operand) operand                { return e.Op("sub.u32", x, y) }
func (e emitter) mul(x, y operand) operand                { return e.Op("mul.lo.u32", x, y) }
func (e emitter) xor(x, y operand) operand                { return e.Op("xor.b32", x, y) }
func (e emitter) atMost(x operand, n int) operand         { return e.Op("min.u32", x, number(n)) }
func (e emitter) mad(x operand, n int, y operand) operand { return e.Op("mad.lo.u32", x, number(n), y) }
func (e emitter) shl(x operand, n int) operand            { return e.Op("shl.b32", x, number(n)) }
func (e emitter) shr(x operand, n int) operand            { return e.Op("shr.u32", x, number(n)) }
func (e emitter) lowBits(x operand, n int) operand        { return e.Op("and.b32", x, number(1<<n-1)) }
func (e emitter) low(x operand) operand                   { return e.lowBits(x, 16) }
func (e emitter) high(x operand) operand                  { return e.shr(x, 16) }

// pack joins the low halves of two words.
func (e emitter) pack(low, high operand) operand { return e.Op("prmt.b32", low, high, number(0x5410)) }

// withLow replaces the low half of x.
func (e emitter) withLow(x, low operand) operand { return e.Op("prmt.b32", low, x, number(0x7610)) }

// funnelShift is the word that starts n bits into first and continues into second.
func (e emitter) funnelShift(first, second operand, n int) operand {
	return e.Op("shf.l.wrap.b32", second, first, number(n))
}

// element is the global address of element index, in an array at base whose elements are words long.
func (e emitter) element(base, index operand, words int) operand {
	return e.Wide("mad.wide.u32", index, number(words*wordBytes), base)
}

// word is the global address of table[row][column] in a nonce's memory, where a row is words long.
func (e emitter) word(memory operand, table int, row operand, words int, column operand) operand {
	return e.element(memory, e.mad(row, words, e.add(column, number(table))), 1)
}

func (e emitter) load(address operand) operand       { return e.Op("ld.global.u32", address) }
func (e emitter) store(address, x operand)           { e.Do("st.global.u32", address, x) }
func (e emitter) loadShared(address operand) operand { return e.Op("ld.shared.u32", address) }
func (e emitter) storeShared(address, x operand)     { e.Do("st.shared.u32", address, x) }
func (e emitter) barrier()                           { e.Do("bar.sync", "0") }

// forRange writes a loop over first, first+step and so on below end, which may have no trips.
func (e emitter) forRange(first, step, end operand, body func(i operand)) {
	i := e.copyOf(first)
	e.Unless(i, "ge", end, func() { e.Loop(i, step, end, func() { body(i) }) })
}

// until writes a loop that runs while x differs from end. The body must change x.
func (e emitter) until(x, end operand, body func()) {
	e.Unless(x, "eq", end, func() {
		again := e.Label()
		e.Mark(again)
		body()
		e.DoIf(x, "ne", end, "bra", again)
	})
}

// forPeeled writes a loop over 0 to n-1 with its first trips peeled. Some lane of a warp nearly always takes those, and a
// short body is then predicated and needs no branch.
func (e emitter) forPeeled(n operand, peeled int, body func(i operand)) {
	for i := range peeled {
		e.Unless(n, "lt", number(i+1), func() { body(number(i)) })
	}
	e.forRange(number(peeled), "1", n, body)
}

// Every kernel has the nonces' memory at Scratch. The offsets are in ptx.Arguments.
const (
	memoryArgument = unsafe.Offsetof(ptx.Arguments{}.Scratch)
	firstArgument  = unsafe.Offsetof(ptx.Arguments{}.First)
	rootsArgument  = unsafe.Offsetof(ptx.Arguments{}.Source)
	treesArgument  = unsafe.Offsetof(ptx.Arguments{}.Sinks)
)

func (e emitter) firstNonce() operand { return e.Argument(firstArgument) }

// memoryOf is the address of the memory of a launch's i-th nonce.
func (e emitter) memoryOf(l *layout, i operand) operand {
	return e.element(e.WideArgument(memoryArgument), i, l.words)
}

// A queue is a ptx.Queue whose records lie one after another.
type queue struct{ length, records, capacity operand }

func (e emitter) queue(argument uintptr) queue {
	var q ptx.Queue
	return queue{
		length:   at(e.WideArgument(argument+unsafe.Offsetof(q.Length)), 0),
		records:  e.WideArgument(argument + unsafe.Offsetof(q.Records)),
		capacity: e.Argument(argument + unsafe.Offsetof(q.Capacity)),
	}
}
