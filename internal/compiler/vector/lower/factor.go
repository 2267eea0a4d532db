package lower

import (
	"slices"
	"sync"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// A matrix is a grid of byte maps, by row and then by column.
type matrix [][]ir.ByteMap

// A factoring is a way to multiply by a matrix. Every entry is the xor of some maps of a small basis, so the product
// needs only those maps, either of the inputs (early) or of sums of them (late), and one network of xors.
//
// Grøstl's entries are spanned by 1, 2 and 4, for example: each result is p + 2q + 4r, and q is another row's p.
type factoring struct {
	basis   []ir.ByteMap // without one, each entry is applied as it is
	early   bool
	network network
	sums    []int // when late: which sum of the network each row takes for each map of the basis
	cost    int
}

// maxRank bounds the search for a basis. Matrices that were designed to be cheap need no more.
const maxRank = 4

// factorings maps a factoringKey to its factoring.
var factorings sync.Map

type factoringKey struct {
	Target
	matrix *ir.Matrix
	zeros  string // which inputs are known to be zero
}

// multiply emits the bytes of m times a column.
func (t Target) multiply(e *opt.Emitter, m *ir.Matrix, column []ir.Value) []ir.Value {
	entries, zeros := make(matrix, m.Rows), make([]byte, len(column))
	var inputs []ir.Value
	for j, x := range column {
		if e.F.IsConst(x, 0) {
			zeros[j] = 1
			continue
		}
		inputs = append(inputs, x)
		for i := range entries {
			entries[i] = append(entries[i], m.At(i, j))
		}
	}
	key := factoringKey{t, m, string(zeros)}
	best, ok := factorings.Load(key)
	if !ok {
		best, _ = factorings.LoadOrStore(key, t.factor(entries))
	}
	return best.(*factoring).emit(e, entries, inputs, !t.MapBytes)
}

func (t Target) factor(m matrix) *factoring {
	best := &factoring{}
	for _, row := range m {
		terms := 0
		for _, entry := range row {
			best.cost += t.mapCost(entry)
			if entry != 0 {
				terms++
			}
		}
		best.cost += gateCost * t.gates(terms)
	}
	for _, basis := range t.bases(m) {
		for _, f := range []*factoring{t.factorLate(m, basis), t.factorEarly(m, basis)} {
			if f != nil && f.cost < best.cost {
				best = f
			}
		}
	}
	return best
}

// gateCost is the cost of an xor, in the units of mapCost.
const gateCost = 2

func (t Target) mapCost(m ir.ByteMap) int {
	switch _, doubles := Doubling(m); {
	case m == 0 || m == ir.Identity:
		return 0
	case t.MapBytes:
		return 3 // half of the vector units can do it
	case doubles:
		return 4 * gateCost
	default:
		return 5 * gateCost
	}
}

// Doubling reports whether m multiplies by 2 in a field, and what it reduces by when the top bit is shifted out.
func Doubling(m ir.ByteMap) (reduction byte, ok bool) { return m.Image(7), m<<8 == ir.Identity&^0xff }

// bases lists the bases of the entries' span that start with the identity. Without an instruction for any map,
// the only one is the powers of a doubling.
func (t Target) bases(m matrix) (bases [][]ir.ByteMap) {
	all := []ir.ByteMap{ir.Identity}
	for _, entry := range slices.Concat(m...) {
		if !slices.Contains(span(all), entry) {
			all = append(all, entry)
			if len(all) > maxRank {
				return nil
			}
		}
	}
	members := span(all)
	var extend func(basis, candidates []ir.ByteMap)
	extend = func(basis, candidates []ir.ByteMap) {
		if len(basis) == len(all) {
			bases = append(bases, basis)
			return
		}
		for i, next := range candidates {
			if !slices.Contains(span(basis), next) && (t.MapBytes || isNextPower(basis, next)) {
				extend(append(slices.Clone(basis), next), candidates[i+1:])
			}
		}
	}
	// In this order, a doubling's powers ascend.
	slices.SortFunc(members, func(a, b ir.ByteMap) int { return int(a.Image(0)) - int(b.Image(0)) })
	extend(all[:1], members)
	return bases
}

func isNextPower(powers []ir.ByteMap, next ir.ByteMap) bool {
	if len(powers) == 1 {
		_, ok := Doubling(next)
		return ok
	}
	return uint64(next) == powers[1].Apply(uint64(powers[len(powers)-1]))
}

// span lists the xors of every subset of the basis, so that a member's index is its coordinates.
func span(basis []ir.ByteMap) []ir.ByteMap {
	members := []ir.ByteMap{0}
	for _, b := range basis {
		for _, m := range members {
			members = append(members, m^b)
		}
	}
	return members
}

// supports gives, for each map of the basis, the set of columns in which the row has it.
func supports(row, basis []ir.ByteMap) []uint64 {
	sets, members := make([]uint64, len(basis)), span(basis)
	for j, entry := range row {
		for b := range sets {
			sets[b] |= uint64(slices.Index(members, entry)>>b&1) << j
		}
	}
	return sets
}

func (t Target) factorLate(m matrix, basis []ir.ByteMap) *factoring {
	if len(m[0]) > 64 {
		return nil
	}
	f := &factoring{basis: basis}
	var sums []uint64
	for _, row := range m {
		terms := 0
		for b, set := range supports(row, basis) {
			if !slices.Contains(sums, set) {
				sums = append(sums, set)
			}
			f.sums = append(f.sums, slices.Index(sums, set))
			if set != 0 {
				terms++
				f.cost += t.mapCost(basis[min(b, 1)])
			}
		}
		f.cost += gateCost * t.gates(terms)
	}
	f.network = t.newNetwork(sums, len(m[0]))
	f.cost += gateCost * t.networkGates(f.network)
	return f
}

func (t Target) factorEarly(m matrix, basis []ir.ByteMap) *factoring {
	columns := len(m[0])
	if columns*len(basis) > 64 {
		return nil
	}
	f := &factoring{basis: basis, early: true}
	sums := make([]uint64, len(m))
	var used uint64
	for i, row := range m {
		for b, set := range supports(row, basis) {
			sums[i] |= set << (b * columns)
		}
		used |= sums[i]
	}
	for j := range columns * len(basis) {
		f.cost += int(used>>j&1) * t.mapCost(basis[min(j/columns, 1)])
	}
	f.network = t.newNetwork(sums, columns*len(basis))
	f.cost += gateCost * t.networkGates(f.network)
	return f
}

// emit returns the bytes of the product. With powers, each map of the basis is reached by repeating the second.
func (f *factoring) emit(e *opt.Emitter, m matrix, inputs []ir.Value, powers bool) []ir.Value {
	apply := func(by ir.ByteMap, x ir.Value) ir.Value { return e.OpImm(ir.OpMapBytes, uint64(by), x) }
	var mapped func(j int) ir.Value
	mapped = func(j int) ir.Value {
		if b := j / len(inputs); !powers || b == 0 {
			return apply(f.basis[b], inputs[j%len(inputs)])
		}
		return apply(f.basis[1], mapped(j-len(inputs)))
	}
	product := make([]ir.Value, len(m))
	for i, row := range m {
		var terms []ir.Value
		switch {
		case f.basis == nil:
			for j, entry := range row {
				if entry != 0 {
					terms = append(terms, apply(entry, inputs[j]))
				}
			}
		case f.early:
			terms = f.network.emitter(e, len(inputs)*len(f.basis), mapped)(i)
		default:
			sum := f.network.emitter(e, len(inputs), mapped)
			for b := len(f.basis) - 1; b > 0; b-- {
				part := sum(f.sums[i*len(f.basis)+b])
				if powers { // Horner's rule
					terms = []ir.Value{apply(f.basis[1], xorAll(e, append(part, terms...)))}
				} else {
					terms = append(terms, apply(f.basis[b], xorAll(e, part)))
				}
			}
			terms = append(sum(f.sums[i*len(f.basis)]), terms...)
		}
		product[i] = xorAll(e, terms)
	}
	return product
}
