package ptx

import (
	"fmt"
	"strconv"
	"strings"

	"adit/internal/compiler/ir"
)

// An operand is a register, a number or an address, as PTX spells it.
type operand string

func number[T int | uint64 | uintptr](n T) operand { return operand(strconv.FormatUint(uint64(n), 10)) }

// at is the address base+offset.
func at(base operand, offset int) operand { return "[" + base + "+" + number(offset) + "]" }

func vector(parts ...operand) operand {
	if len(parts) == 1 {
		return parts[0]
	}
	text := "{" + parts[0]
	for _, part := range parts[1:] {
		text += ", " + part
	}
	return text + "}"
}

// registers numbers the virtual registers and labels of a kernel.
type registers struct{ words, addresses, predicates, labels int }

func fresh(prefix string, count *int) operand {
	*count++
	return operand(prefix) + number(*count-1)
}

func (r *registers) word() operand      { return fresh("%r", &r.words) }
func (r *registers) address() operand   { return fresh("%a", &r.addresses) }
func (r *registers) predicate() operand { return fresh("%p", &r.predicates) }
func (r *registers) label() operand     { return fresh("L", &r.labels) }

func (r *registers) declarations() string {
	return fmt.Sprintf(".reg .b32 %%r<%d>;\n.reg .b64 %%a<%d>;\n.reg .pred %%p<%d>;\n", r.words, r.addresses, r.predicates)
}

// A writer collects a stretch of instructions.
type writer struct {
	*registers
	text strings.Builder
}

// do writes an instruction.
func (w *writer) do(name string, operands ...operand) {
	w.text.WriteString(name)
	for i, o := range operands {
		if i > 0 {
			w.text.WriteByte(',')
		}
		w.text.WriteString(" " + string(o))
	}
	w.text.WriteString(";\n")
}

// into writes an instruction whose result goes to dst.
func (w *writer) into(dst operand, name string, operands ...operand) operand {
	w.do(name, append([]operand{dst}, operands...)...)
	return dst
}

// op writes an instruction whose result is a new 32-bit register.
func (w *writer) op(name string, operands ...operand) operand {
	return w.into(w.word(), name, operands...)
}

// wide writes an instruction whose result is a new 64-bit register.
func (w *writer) wide(name string, operands ...operand) operand {
	return w.into(w.address(), name, operands...)
}

// join makes a 64-bit register of two words, the lower first.
func (w *writer) join(words ...operand) operand { return w.wide("mov.b64", vector(words...)) }

// split is the reverse of join.
func (w *writer) split(whole operand) []operand {
	words := []operand{w.word(), w.word()}
	w.do("mov.b64", vector(words...), whole)
	return words
}

// jumpIf branches to label if a and b compare as unsigned numbers.
func (w *writer) jumpIf(a operand, comparison string, b, label operand) {
	w.do("@"+string(w.into(w.predicate(), "setp."+comparison+".u32", a, b))+" bra", label)
}

func (w *writer) mark(label operand) { w.text.WriteString(string(label) + ":\n") }

// loop writes a body that runs for index, index+step and so on below end, at least once. The loops of a graph are
// shaped already, so ptxas must not unroll them again.
func (w *writer) loop(index, step, end operand, body func()) {
	top := w.startLoop()
	body()
	w.jumpIf(w.into(index, "add.u32", index, step), "lt", end, top)
}

// repeat is a loop with no index. It counts down and branches on the carry, which saves a comparison.
func (w *writer) repeat(trips int, body func()) {
	left := w.op("mov.u32", number(trips-1))
	top := w.startLoop()
	body()
	w.into(left, "add.cc.u32", left, number(uint64(1<<32-1)))
	w.jumpIf(w.op("addc.u32", "0", "0"), "ne", "0", top)
}

func (w *writer) startLoop() (top operand) {
	top = w.label()
	w.mark(top)
	w.do(`.pragma "nounroll"`)
	return top
}

func vectorType(words int) string {
	if words == 1 {
		return ".u32"
	}
	return ".v" + strconv.Itoa(words) + ".u32"
}

// loadWords reads one, two or four words from a state space.
func (w *writer) loadWords(space string, n int, address operand) []operand {
	words := make([]operand, n)
	for i := range words {
		words[i] = w.word()
	}
	w.do("ld."+space+vectorType(n), vector(words...), address)
	return words
}

func (w *writer) storeWords(space string, address operand, words []operand) {
	w.do("st."+space+vectorType(len(words)), address, vector(words...))
}

const allLanes operand = "4294967295"

// shuffle is the value that x has in another lane.
func (w *writer) shuffle(x, lane operand) operand { return w.shuffleWithin(ir.WarpLanes, x, lane) }

// shuffleWithin counts that lane from the start of a team of so many.
func (w *writer) shuffleWithin(team int, x, lane operand) operand {
	return w.op("shfl.sync.idx.b32", x, lane, number((ir.WarpLanes-team)<<8|(ir.WarpLanes-1)), allLanes)
}
