package lower

import (
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/opt"
)

// balanceSums adds the terms of each sum in the order in which they become ready. A vector addition takes two cycles
// on Zen 5, which can issue four a cycle, so most add-rotate-xor hashes are bound by their critical path.
func balanceSums(f *ir.Func) *ir.Func { return opt.WithBodies(f, balance) }

func balance(f *ir.Func) *ir.Func {
	isSum := func(n *ir.Node) bool {
		_, _, _, halves := HalfProducts(f, n)
		return n.Op == ir.OpAdd && n.Class == ir.PerNonce && n.Type != ir.TypeResidue && !halves
	}
	uses, inner := f.Uses(), make([]bool, len(f.Nodes))
	for v := range f.Nodes {
		for _, a := range f.Nodes[v].Args {
			inner[a] = isSum(&f.Nodes[v]) && isSum(&f.Nodes[a]) && uses[a] == 1
		}
	}
	var depths depths
	return opt.Rewrite(f, func(r *opt.Rewriter, old ir.Value) ir.Value {
		if !isSum(&f.Nodes[old]) {
			return r.Copy(old)
		}
		if inner[old] {
			return 0
		}
		var terms []ir.Value
		for open := slices.Clone(f.Nodes[old].Args); len(open) > 0; open = open[1:] {
			if inner[open[0]] {
				open = append(open, f.Nodes[open[0]].Args...)
			} else {
				terms = append(terms, r.New[open[0]])
			}
		}
		for len(terms) > 1 {
			depths.extend(r.F)
			slices.SortStableFunc(terms, func(a, b ir.Value) int { return depths[a] - depths[b] })
			terms = append(terms[2:], r.Op(ir.OpAdd, terms[0], terms[1]))
		}
		return terms[0]
	})
}

// depths holds the length of the longest chain of per-nonce operations that ends in each value.
type depths []int

func (d *depths) extend(f *ir.Func) {
	for _, n := range f.Nodes[len(*d):] {
		depth := 0
		for _, a := range n.Args {
			depth = max(depth, (*d)[a])
		}
		if n.Class == ir.PerNonce && !regroups(n.Op) {
			depth++
		}
		*d = append(*d, depth)
	}
}
