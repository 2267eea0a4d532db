package ptx

import "adit/internal/compiler/ir"

var (
	mnemonics = map[ir.Op]string{
		ir.OpAdd: "add.u32", ir.OpSub: "sub.u32", ir.OpMul: "mul.lo.u32",
		ir.OpAnd: "and.b32", ir.OpOr: "or.b32", ir.OpXor: "xor.b32", ir.OpLogic3: "lop3.b32",
		ir.OpShl: "shl.b32", ir.OpShr: "shr.u32", ir.OpPermute: "prmt.b32",
		ir.OpMulHigh: "mul.hi.u32", ir.OpMin: "min.u32", ir.OpLeadingZeros: "clz.b32", ir.OpOnesCount: "popc.b32",
	}
	mnemonics64 = map[ir.Op]string{ir.OpAdd: "add.u64", ir.OpSub: "sub.u64", ir.OpMul: "mul.lo.u64"}
)

// instruction writes one node and returns its words.
func (g *graphWriter) instruction(n *ir.Node, onMultiplier bool) []Operand {
	switch n.Op {
	case ir.OpLookup:
		return g.lookup(n)
	case ir.OpFetch:
		return g.fetchElement(n)
	case ir.OpLoad, ir.OpStore, ir.OpXorStore, ir.OpPrefetch, ir.OpKeepHead, ir.OpLoadHead:
		return g.scratch.access(g, n)
	}
	args := g.wordsOf(n.Args...)
	switch {
	case onMultiplier:
		return g.writeOffloaded(n, args)
	case n.Op == ir.OpExtract && n.Type == ir.Type8:
		return []Operand{g.Op("prmt.b32", args[n.Imm/4], "0", Number(0x4440+n.Imm%4))}
	case n.Op == ir.OpExtract:
		return args[n.Imm/4:][:wordsIn(n.Type)]
	case n.Op == ir.OpConcat: // of words, or of a byte and zeros
		return args[:wordsIn(n.Type)]
	case n.Op == ir.OpMul && n.Type == ir.Type64 && args[1] == "0" && args[3] == "0":
		return g.split(g.Wide("mul.wide.u32", args[0], args[2]))
	case mnemonics64[n.Op] != "" && n.Type == ir.Type64:
		return g.split(g.Wide(mnemonics64[n.Op], g.join(args[:2]...), g.join(args[2:]...)))
	}
	// Only logic is still wider than a word, where a matrix product was split late.
	result := make([]Operand, wordsIn(n.Type))
	for w := range result {
		var column []Operand
		for i := w; i < len(args); i += len(result) {
			column = append(column, args[i])
		}
		result[w] = g.instruction32(n, column)
	}
	return result
}

func (g *graphWriter) instruction32(n *ir.Node, args []Operand) Operand {
	switch n.Op {
	case ir.OpShl, ir.OpShr, ir.OpLogic3:
		return g.Op(mnemonics[n.Op], append(args, Number(n.Imm))...)
	case ir.OpRotLBy:
		if by := g.f.Nodes[n.Args[1]]; by.Op == ir.OpSub && g.f.IsConst(by.Args[0], 0) {
			return g.Op("shf.r.wrap.b32", args[0], args[0], g.wordsOf(by.Args[1])[0])
		}
		return g.Op("shf.l.wrap.b32", args[0], args[0], args[1])
	case ir.OpDot:
		return g.dot("s32", args[0], g.f.Nodes[n.Args[1]].Imm, args[2])
	case ir.OpShuffle:
		return g.Shuffle(args[0], args[1])
	case ir.OpRotL, ir.OpFunnel:
		return g.Op("shf.l.wrap.b32", args[len(args)-1], args[0], Number(n.Imm))
	default:
		return g.Op(mnemonics[n.Op], args...)
	}
}

// lookup makes the address with a dot product, which runs beside the ALU.
func (g *graphWriter) lookup(n *ir.Node) []Operand {
	column := g.shared
	if lanes := g.f.Nodes[n.Args[2]].Table; lanes != nil {
		column = g.lane(lanes, true)
	}
	var row Operand
	if weights, constant := g.f.Const(n.Args[1]); constant {
		row = g.dot("u32", g.wordsOf(n.Args[0])[0], weights, column)
	} else {
		row = g.Op("dp4a.u32.u32", append(g.wordsOf(n.Args[:2]...), column)...)
	}
	return g.LoadWords("shared", wordsIn(n.Type), At(row, int(n.Imm)))
}
