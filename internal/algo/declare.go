package algo

import (
	"slices"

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

// followedBy is a stage whose digest is then rearranged, which is too little work for a stage of its own.
func followedBy(first Step, name string, rearrange hash.Func) Step {
	return Step{Stage: &Stage{first.Stage.Name + "-" + name, func(b *ir.Builder, header, digest []ir.Byte) []ir.Byte {
		return rearrange(b, first.Stage.Build(b, header, digest))
	}}}
}

// reversed is a stage with its digest back to front.
func reversed(s Step) Step {
	return followedBy(s, "reversed", func(_ *ir.Builder, digest []ir.Byte) []ir.Byte {
		digest = slices.Clone(digest)
		slices.Reverse(digest)
		return digest
	})
}
