package arm64

import (
	"adit/internal/compiler/arm64/asm"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
)

// An AES or SHA3 instruction can do the work of the one that computes its argument, which is then dead unless it has
// other users. A fusion keeps what that decision needs, for one kernel.
type fusion struct {
	uses   map[*ir.Func][]int
	shared map[graphNode]bool
	plain  int // instructions selected lately that no SHA3 instruction has been set against
}

type graphNode struct {
	*vector.Graph
	vector.Ref
}

func newFusion() *fusion { return &fusion{uses: map[*ir.Func][]int{}, shared: map[graphNode]bool{}} }

// markShared notes which of a node's arguments have other users.
func (e emitter) markShared(f *ir.Func, n *ir.Node, args []vector.Ref) {
	if e.uses[f] == nil {
		e.uses[f] = f.Uses()
	}
	for i, a := range n.Args {
		if e.uses[f][a] > 1 {
			e.shared[graphNode{e.g, args[i]}] = true
		}
	}
}

// absorbable returns the arguments of x, if it is that instruction and has no other user.
func (e emitter) absorbable(x vector.Ref, op asm.Op) []vector.Ref {
	if n := &e.g.Nodes[x]; asm.Op(n.Op) == op && !e.shared[graphNode{e.g, x}] {
		return n.Args
	}
	return nil
}

// takeSHA3 reports whether to use a SHA3 instruction here. Arm's own cores run them on one pipe only, which must not
// get more than its share of the work.
func (e emitter) takeSHA3() bool {
	const plainForEach, longestRun = 4, 4
	if !e.features.Has(SHA3) || e.plain < plainForEach && !e.features.Has(Apple) {
		return false
	}
	e.plain = min(e.plain, longestRun*plainForEach) - plainForEach - 1
	return true
}

func (e emitter) xor(a, b vector.Ref) vector.Ref {
	for _, pair := range [][2]vector.Ref{{a, b}, {b, a}} {
		x, other := pair[0], pair[1]
		if e.g.Nodes[x].Uniform.Is(0xff) {
			return e.emit(asm.Mvn, other)
		}
		if args := e.absorbable(x, asm.Bic); args != nil && e.takeSHA3() {
			return e.emit(asm.Bcax, other, args[0], args[1])
		}
		if args := e.absorbable(x, asm.Eor); args != nil && e.takeSHA3() {
			return e.emit(asm.Eor3, other, args[0], args[1])
		}
		if args := e.absorbable(x, asm.Xar); args != nil && e.g.Nodes[x].Imm == 63 && e.g.Nodes[args[1]].Uniform.Is(0) {
			return e.emit(asm.Rax1, other, args[0])
		}
	}
	return e.emit(asm.Eor, a, b)
}

// xorTerms returns two values whose xor is x, for an instruction that begins with one.
func (e emitter) xorTerms(x vector.Ref) []vector.Ref {
	if args := e.absorbable(x, asm.Eor); args != nil {
		return args
	}
	return []vector.Ref{x, e.g.Bytes(0)}
}
