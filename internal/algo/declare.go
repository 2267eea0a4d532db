package algo

import (
	"cmp"
	"math/bits"
	"slices"

	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/compiler/ir"
	"adit/internal/work"
)

// declare fills in what a declaration leaves out, as Bitcoin has it.
func declare(list []*Algorithm) []*Algorithm {
	for _, a := range list {
		a.DifficultyFactor, a.Merkle = cmp.Or(a.DifficultyFactor, 1), cmp.Or(a.Merkle, merkleDouble)
		a.Dialect = cmp.Or(a.Dialect, PlainDialect)
		if c, ok := a.Family.(*chain.Chain); ok {
			c.Name = a.Name
		}
	}
	return list
}

// blobs declares an algorithm whose job is a finished header and whose difficulty is a number of hashes, as in CryptoNote.
func blobs(a Algorithm) *Algorithm {
	a.DifficultyFactor, a.Merkle = 0x1p256/work.UnitTarget, noMerkle
	return &a
}

// plain is the chain of some steps, on Bitcoin's header.
func plain(steps ...chain.Step) *chain.Chain { return sized(80, 76, steps...) }

// concat is the plain chain of some lists of steps, one after the other.
func concat(lists ...[]chain.Step) *chain.Chain { return plain(slices.Concat(lists...)...) }

// sized is the chain of some steps, on a header of another shape.
func sized(headerSize, nonceOffset int, steps ...chain.Step) *chain.Chain {
	return &chain.Chain{Spec: family.Spec{HeaderSize: headerSize, NonceOffset: nonceOffset}, Steps: steps}
}

// slow marks a chain whose hash takes much memory and time.
func slow(c *chain.Chain) *chain.Chain {
	c.Slow = true
	return c
}

func seq(steps ...chain.Step) []chain.Step { return steps }

// then is a list with more steps after it.
func then(start []chain.Step, steps ...chain.Step) []chain.Step { return slices.Concat(start, steps) }

// repeat is a list of some steps, n times over.
func repeat(n int, steps ...chain.Step) []chain.Step { return slices.Repeat(steps, n) }

// branch takes one step if the digest's first byte has any bit of the mask, and else the other.
func branch(mask uint32, ifAny, ifNone chain.Step) chain.Step {
	none := 1 / float64(int(1)<<bits.OnesCount32(mask))
	return chain.Step{Fork: &chain.Fork{
		Arms: [][]chain.Step{{ifNone}, {ifAny}},
		Odds: []float64{none, 1 - none},
		Choose: func(digest []ir.Byte) ir.U32 {
			first := ir.Regroup[ir.U32](digest[:4]...)[0]
			return first.And(first.Const(mask)).Add(first.Const(0xff)).Shr(8)
		},
	}}
}
