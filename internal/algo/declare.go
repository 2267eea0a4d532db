package algo

import (
	"adit/internal/hash"
	"adit/internal/ir"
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
		if a.DifficultyFactor == 0 {
			a.DifficultyFactor = 1
		}
	}
	return list
}

// stage is the step that applies f to the digest so far.
func stage(name string, f hash.Func) Step {
	return Step{Stage: &Stage{name, func(b *ir.Builder, _, digest []ir.Byte) []ir.Byte { return f(b, digest) }}}
}

// primitive is the stage of the hash of that name.
func primitive(name string) Step {
	f, ok := hash.Primitives[name]
	if !ok {
		panic("algo: no primitive is named " + name)
	}
	return stage(name, f)
}

func chain(steps ...Step) []Step { return steps }
