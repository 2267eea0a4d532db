package ptx

import (
	"fmt"
	"strconv"
	"strings"

	"adit/internal/compiler/ir"
)

// An Operand is a register, a number or an address, as PTX spells it.
type Operand string

// Number spells a number that is not negative.
func Number[T int | uint64 | uintptr](n T) Operand { return Operand(strconv.FormatUint(uint64(n), 10)) }

func (o Operand) wide() bool { return strings.HasPrefix(string(o), "%a") }

// At is the address base+offset.
func At(base Operand, offset int) Operand { return "[" + base + "+" + Number(offset) + "]" }

func vector(parts ...Operand) Operand {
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

func fresh(prefix string, count *int) Operand {
	*count++
	return Operand(prefix) + Number(*count-1)
}

func (r *registers) word() Operand      { return fresh("%r", &r.words) }
func (r *registers) address() Operand   { return fresh("%a", &r.addresses) }
func (r *registers) predicate() Operand { return fresh("%p", &r.predicates) }
func (r *registers) Label() Operand     { return fresh("L", &r.labels) }

func (r *registers) declarations() string {
	return fmt.Sprintf(".reg .b32 %%r<%d>;\n.reg .b64 %%a<%d>;\n.reg .pred %%p<%d>;\n", r.words, r.addresses, r.predicates)
}

// A writer collects a sequence of instructions.
type writer struct {
	*registers
	text strings.Builder
}

// Do writes an instruction.
func (w *writer) Do(name string, operands ...Operand) {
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
func (w *writer) into(dst Operand, name string, operands ...Operand) Operand {
	w.Do(name, append([]Operand{dst}, operands...)...)
	return dst
}

// Op writes an instruction whose result is a new 32-bit register.
func (w *writer) Op(name string, operands ...Operand) Operand {
	return w.into(w.word(), name, operands...)
}

// Wide writes an instruction whose result is a new 64-bit register.
func (w *writer) Wide(name string, operands ...Operand) Operand {
	return w.into(w.address(), name, operands...)
}

// join makes a 64-bit register of two words, the lower first.
func (w *writer) join(words ...Operand) Operand { return w.Wide("mov.b64", vector(words...)) }

// split is the reverse of join.
func (w *writer) split(whole Operand) []Operand {
	words := []Operand{w.word(), w.word()}
	w.Do("mov.b64", vector(words...), whole)
	return words
}

// DoIf writes an instruction that is predicated on an unsigned comparison of a and b.
func (w *writer) DoIf(a Operand, comparison string, b Operand, name string, operands ...Operand) {
	w.Do("@"+string(w.into(w.predicate(), "setp."+comparison+".u32", a, b))+" "+name, operands...)
}

func (w *writer) jumpIf(a Operand, comparison string, b, label Operand) {
	w.DoIf(a, comparison, b, "bra", label)
}

// Unless writes a body that threads skip if the comparison holds.
func (w *writer) Unless(a Operand, comparison string, b Operand, body func()) {
	end := w.Label()
	w.jumpIf(a, comparison, b, end)
	body()
	w.Mark(end)
}

func (w *writer) Mark(label Operand) { w.text.WriteString(string(label) + ":\n") }

// Loop writes a do-while loop over index, index+step and so on below end. A graph's loops are already unrolled as far as
// they should be, so ptxas must not unroll it.
func (w *writer) Loop(index, step, end Operand, body func()) {
	top := w.startLoop()
	body()
	w.jumpIf(w.into(index, "add.u32", index, step), "lt", end, top)
}

// repeat is a loop with no index. It counts down and branches on the carry, which saves a comparison.
func (w *writer) repeat(trips int, body func()) {
	left := w.Op("mov.u32", Number(trips-1))
	top := w.startLoop()
	body()
	w.into(left, "add.cc.u32", left, Number(uint64(1<<32-1)))
	w.jumpIf(w.Op("addc.u32", "0", "0"), "ne", "0", top)
}

func (w *writer) startLoop() (top Operand) {
	top = w.Label()
	w.Mark(top)
	w.Do(`.pragma "nounroll"`)
	return top
}

func vectorType(words int) string {
	if words == 1 {
		return ".u32"
	}
	return ".v" + strconv.Itoa(words) + ".u32"
}

// LoadWords reads one, two or four words from a state space.
func (w *writer) LoadWords(space string, n int, address Operand) []Operand {
	words := make([]Operand, n)
	for i := range words {
		words[i] = w.word()
	}
	w.Do("ld."+space+vectorType(n), vector(words...), address)
	return words
}

func (w *writer) StoreWords(space string, address Operand, words []Operand) {
	w.Do("st."+space+vectorType(len(words)), address, vector(words...))
}

const allLanes Operand = "4294967295"

// Shuffle is the value that x has in another lane. The whole warp must reach it.
func (w *writer) Shuffle(x, lane Operand) Operand { return w.shuffleWithin(ir.WarpLanes, x, lane) }

// shuffleWithin is Shuffle within groups of width lanes.
func (w *writer) shuffleWithin(width int, x, lane Operand) Operand {
	return w.Op("shfl.sync.idx.b32", x, lane, Number((ir.WarpLanes-width)<<8|(ir.WarpLanes-1)), allLanes)
}
