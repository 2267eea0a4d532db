package lower

import (
	"math/bits"
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// A network computes several xors of the same values, and shares what they have in common. It is found by Paar's
// greedy method ("Optimized arithmetic for Reed-Solomon encoders", 1997), here for gates of two or three inputs.
type network struct {
	shared [][]int // the terms of each shared xor, which is numbered after the inputs and those before it
	sums   [][]int // the terms of each result
}

// gates is how many instructions an xor of so many terms takes.
func (t Target) gates(terms int) int {
	if t.Logic3 {
		return terms / 2
	}
	return max(terms-1, 0)
}

func (t Target) networkGates(n network) (gates int) {
	for _, terms := range slices.Concat(n.shared, n.sums) {
		gates += t.gates(len(terms))
	}
	return gates
}

// newNetwork takes at most 64 sums, each as the set of its inputs.
func (t Target) newNetwork(sums []uint64, inputs int) network {
	users := make([]uint64, inputs) // for each term, the set of sums that have it
	var even uint64                 // the sums with an even number of terms
	for i, sum := range sums {
		for j := range users {
			users[j] |= sum >> j & 1 << i
		}
		even |= uint64(^bits.OnesCount64(sum)&1) << i
	}
	var n network
	for {
		terms, common := t.bestShared(users, even)
		if terms == nil {
			break
		}
		for _, j := range terms {
			users[j] &^= common
		}
		if len(terms) == 2 {
			even ^= common
		}
		n.shared, users = append(n.shared, terms), append(users, common)
	}
	n.sums = make([][]int, len(sums))
	for j, set := range users {
		for ; set != 0; set &= set - 1 {
			i := bits.TrailingZeros64(set)
			n.sums[i] = append(n.sums[i], j)
		}
	}
	return n
}

// bestShared finds the xor that saves the most gates, and the sums that contain it.
func (t Target) bestShared(users []uint64, even uint64) (terms []int, common uint64) {
	most := 1 // the new gate must pay for itself
	for a := range users {
		for b := range a {
			both := users[a] & users[b]
			if bits.OnesCount64(both) <= most {
				continue
			}
			helped := both
			if t.Logic3 {
				helped &= even // with three-input gates, one term less saves nothing in an odd sum
				for c := range b {
					if saved := bits.OnesCount64(both & users[c]); saved > most {
						most, terms, common = saved, []int{c, b, a}, both&users[c]
					}
				}
			}
			if saved := bits.OnesCount64(helped); saved > most {
				most, terms, common = saved, []int{b, a}, helped
			}
		}
	}
	return terms, common
}

// emitter returns a function that emits the terms of a sum. Inputs and shared xors are emitted at their first use.
func (n network) emitter(e *opt.Emitter, inputs int, input func(j int) ir.Value) func(sum int) []ir.Value {
	var emitTerms func(terms []int) []ir.Value
	emitTerms = func(terms []int) (values []ir.Value) {
		for _, j := range terms {
			if j < inputs {
				values = append(values, input(j))
			} else {
				values = append(values, xorAll(e, emitTerms(n.shared[j-inputs])))
			}
		}
		return values
	}
	return func(sum int) []ir.Value { return emitTerms(n.sums[sum]) }
}

func xorAll(e *opt.Emitter, terms []ir.Value) ir.Value {
	if len(terms) == 0 {
		return e.Const(ir.Type8, 0)
	}
	return e.Fold(ir.OpXor, terms)
}
