package algo

import (
	"math/bits"
	"slices"

	"adit/internal/compiler/ir"
)

// declare fills in what a declaration leaves out as Bitcoin has it.
func declare(list []*Algorithm) []*Algorithm {
	for _, a := range list {
		if a.HeaderSize == 0 {
			a.HeaderSize = 80
		}
		if a.NonceOffset == 0 {
			a.NonceOffset = a.HeaderSize - 4
		}
		if a.Order != nil && a.First == nil {
			a.First = a.Steps
		}
		if a.DifficultyFactor == 0 {
			a.DifficultyFactor = 1
		}
	}
	return list
}

func outdated(why string, a *Algorithm) *Algorithm {
	a.Outdated = why
	return a
}

func chain(steps ...Step) []Step { return steps }

// then is a chain with more steps after it.
func then(start []Step, steps ...Step) []Step { return slices.Concat(start, steps) }

// repeat is a chain of some steps, n times over.
func repeat(n int, steps ...Step) []Step { return slices.Repeat(steps, n) }

// branch takes one step if the digest's first byte has any bit of the mask, and else the other.
func branch(mask uint32, ifAny, ifNone Step) Step {
	none := 1 / float64(int(1)<<bits.OnesCount32(mask))
	return Step{Fork: &Fork{
		Arms: [][]Step{{ifNone}, {ifAny}},
		Odds: []float64{none, 1 - none},
		Choose: func(digest []ir.Byte) ir.U32 {
			first := ir.Regroup[ir.U32](digest[:4]...)[0]
			return first.And(first.Const(mask)).Add(first.Const(0xff)).Shr(8)
		},
	}}
}
