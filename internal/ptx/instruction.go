package ptx

import (
	"adit/internal/ir"
)

var plainOps = map[ir.Op]string{
	ir.OpSub: "sub.u32", ir.OpMul: "mul.lo.u32", ir.OpAnd: "and.b32", ir.OpOr: "or.b32", ir.OpXor: "xor.b32",
	ir.OpPermute: "prmt.b32", ir.OpDot: "dp4a.u32.s32",
}

// instruction writes one node and returns its words.
func (g *graphWriter) instruction(n *ir.Node) []operand {
	if n.Op == ir.OpLookup {
		return g.lookup(n)
	}
	args := g.wordsOf(n.Args...)
	switch {
	case n.Op == ir.OpExtract && n.Type == ir.Type8:
		return []operand{g.op("prmt.b32", args[n.Imm/4], "0", number(0x4440+n.Imm%4))}
	case n.Op == ir.OpExtract:
		return args[n.Imm/4:][:wordsIn(n.Type)]
	case n.Op == ir.OpConcat: // of words, or of a byte and zeros
		return args[:wordsIn(n.Type)]
	case n.Type == ir.Type64:
		return g.arithmetic64(n.Op, args)
	default:
		return []operand{g.instruction32(n, args)}
	}
}

func (g *graphWriter) instruction32(n *ir.Node, args []operand) operand {
	t := g.target.Tuning
	switch n.Op {
	case ir.OpAdd:
		if g.adds += t.Add; g.adds >= 100 && !g.f.Uniform(n.Args[1]) && g.f.Nodes[n.Args[0]].Op != ir.OpMul {
			g.adds -= 100
			return g.op("mad.lo.u32", args[0], g.opaque(1), args[1])
		}
		return g.op("add.u32", args...)
	case ir.OpShl:
		if t.Shl > 0 {
			return g.op("mul.lo.u32", args[0], g.opaque(1<<n.Imm))
		}
		return g.op("shl.b32", args[0], number(n.Imm))
	case ir.OpShr:
		return g.op("shr.u32", args[0], number(n.Imm))
	case ir.OpRotL, ir.OpFunnel:
		if n.Imm == 16 || n.Imm == 8 {
			if g.rotations += t.Rot; g.rotations >= 100 {
				g.rotations -= 100
				low := args[len(args)-1]
				if n.Imm == 16 {
					return g.op("mad.lo.u32", args[0], g.opaque(1<<16), g.op("dp2a.lo.u32.u32", low, "256", "0"))
				}
				return g.op("mad.lo.u32", args[0], g.opaque(1<<8), g.op("dp4a.u32.u32", low, number(1<<24), "0"))
			}
		}
		return g.op("shf.l.wrap.b32", args[len(args)-1], args[0], number(n.Imm))
	case ir.OpLogic3:
		return g.op("lop3.b32", append(args, number(n.Imm))...)
	default:
		return g.op(plainOps[n.Op], args...)
	}
}

func (g *graphWriter) arithmetic64(op ir.Op, args []operand) []operand {
	aLow, aHigh, bLow, bHigh := args[0], args[1], args[2], args[3]
	switch op {
	case ir.OpAdd:
		switch g.target.Tuning.Carry {
		case 1:
			return []operand{g.op("add.cc.u32", aLow, bLow), g.op("madc.lo.u32", aHigh, g.opaque(1), bHigh)}
		case 2:
			lo, hi := g.word(), g.word()
			g.do("mov.b64", "{"+lo+", "+hi+"}", g.wide("add.u64", g.wide("mov.b64", "{"+aLow+", "+aHigh+"}"), g.wide("mov.b64", "{"+bLow+", "+bHigh+"}")))
			return []operand{lo, hi}
		}
		return []operand{g.op("add.cc.u32", aLow, bLow), g.op("addc.u32", aHigh, bHigh)}
	case ir.OpSub:
		return []operand{g.op("sub.cc.u32", aLow, bLow), g.op("subc.u32", aHigh, bHigh)}
	default:
		cross := g.op("mad.lo.u32", aLow, bHigh, g.op("mul.lo.u32", aHigh, bLow))
		return []operand{g.op("mul.lo.u32", aLow, bLow), g.op("mad.hi.u32", aLow, bLow, cross)}
	}
}

// lookup makes the address with a dot product, which runs beside the ALU.
func (g *graphWriter) lookup(n *ir.Node) []operand {
	column := g.lane(g.f.Nodes[n.Args[2]].Table, true)
	address := at(g.op("dp4a.u32.u32", append(g.wordsOf(n.Args[:2]...), column)...), int(n.Imm))
	if n.Type == ir.Type32 {
		return []operand{g.op("ld.shared.u32", address)}
	}
	low, high := g.word(), g.word()
	g.do("ld.shared.v2.u32", "{"+low+", "+high+"}", address)
	return []operand{low, high}
}
