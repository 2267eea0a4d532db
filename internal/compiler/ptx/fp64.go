package ptx

import (
	"maps"
	"math"
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// A word with a zero above it is a 64-bit float: that multiple of the least one. Its product with 2^n + 2^(n-32),
// rounded to zero, is such a multiple too, and the lower word of that is the first rotated left by n. So a card with
// fast doubles has a third pipe for rotations.
//
// The word and the zero must be in neighbouring registers. ptxas copies them there, which costs more than is gained,
// unless the pair is a variable of a loop, and each word that is rotated takes the place of an earlier one. CubeHash's do.

// farthestByDouble is the greatest n whose product fits a float's 53 bits.
const farthestByDouble = 21

// doubleChains picks the rotations of a loop's body that are made so, and gives each the input whose pair it uses.
// It picks none unless they are a third of the work.
func (t Target) doubleChains(body *ir.Func) map[ir.Value]ir.Value {
	if !t.FastDoubles {
		return nil
	}
	// A word hands its pair down a line: to what reads it, other than its rotation, and from there to the next word that is
	// rotated. ptxas issues the rotation first, so by then the pair is free.
	rotated, line := map[ir.Value]ir.Value{}, map[ir.Value]ir.Value{}
	for v, n := range body.Nodes {
		if n.Op == ir.OpRotL && n.Type == ir.Type32 && n.Imm <= farthestByDouble && !body.Uniform(ir.Value(v)) {
			rotated[n.Args[0]] = ir.Value(v)
		}
	}
	chains := map[ir.Value]ir.Value{}
	for i, n := range body.Nodes {
		v := ir.Value(i)
		rotation, isRotated := rotated[v]
		for _, a := range n.Args {
			if _, fresh := rotated[a]; n.Op != ir.OpRotL && (fresh || isRotated) {
				if input, ok := line[a]; ok {
					line[v] = input
				}
			}
		}
		if isRotated && n.Op == ir.OpInput && int(n.Imm) < len(body.Outputs) {
			line[v] = v
		}
		if input, ok := line[v]; ok && isRotated {
			chains[rotation] = input
		}
	}
	if 3*len(chains) < opt.Cost(body) {
		return nil
	}
	return chains
}

func (t Target) rotatesByDoubles(f *ir.Func) bool {
	return slices.ContainsFunc(f.WithBodies()[1:], func(body *ir.Func) bool { return len(t.doubleChains(body)) > 0 })
}

// A pair is a word of a loop's state with its zero. The loop carries the two as one.
type pair struct{ whole, words operand }

// pairUp is written before the loop whose body this is.
func (g *graphWriter) pairUp() (pairs []pair) {
	chains, zeroOf := g.target.doubleChains(g.f), map[ir.Value]operand{}
	g.zeros = map[ir.Value]operand{}
	for _, rotation := range slices.Sorted(maps.Keys(chains)) {
		input := chains[rotation]
		if zeroOf[input] == "" {
			word := g.values[input][0]
			zeroOf[input] = g.op("and.b32", word, g.opaque(0)) // so that ptxas takes no two for the same
			pairs = append(pairs, pair{g.join(word, zeroOf[input]), vector(word, zeroOf[input])})
		}
		g.zeros[rotation] = zeroOf[input]
	}
	return pairs
}

func (g *graphWriter) rotateByDouble(n *ir.Node, zero operand) []operand {
	factor := math.Float64bits(math.Ldexp(1+0x1p-32, int(n.Imm)))
	return g.split(g.wide("mul.rz.f64", g.join(g.wordsOf(n.Args[0])[0], zero), g.opaqueWide(factor)))[:1]
}

// opaqueWide is opaque for a constant of more than 32 bits.
func (f *frame) opaqueWide(c uint64) operand {
	if f.loaded[c] == "" {
		if len(f.constants)%2 == 1 {
			f.addConstant("0")
		}
		f.loaded[c] = f.prologue.wide("ld.const.u64", at("constants", f.addConstant(number(c&0xffffffff))))
		f.addConstant(number(c >> 32))
	}
	return f.loaded[c]
}

// claimRegisters writes code that never runs, but needs many registers. ptxas takes no more than the fullest moment
// needs, and pairs use up the odd ones among those; then instructions read two even ones, at half speed.
func (f *frame) claimRegisters() {
	const claimed = fillerRegisters - 12 // at the bound itself, ptxas spills
	p, skip := f.prologue, f.label()
	p.jumpIf(f.opaque(0), "eq", "0", skip)
	var words []operand
	for i := 0; i < claimed; i += 4 {
		words = append(words, p.loadWords("global", 4, at(f.tables, 4*i))...)
	}
	p.do("bar.sync", "0")
	for i := 0; i < claimed; i += 4 {
		p.storeWords("global", at(f.tables, 4*i), words[i:i+4])
	}
	p.mark(skip)
}
