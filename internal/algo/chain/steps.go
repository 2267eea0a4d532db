package chain

import (
	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

// NewStage is the step of a stage that reads the header too.
func NewStage(name string, build func(b *ir.Builder, header, digest []ir.Byte) []ir.Byte) Step {
	return Step{Stage: &Stage{name, build}}
}

// Apply is the step that applies f to the digest so far.
func Apply(name string, f hash.Func) Step {
	return NewStage(name, func(b *ir.Builder, _, digest []ir.Byte) []ir.Byte { return f(b, digest) })
}

// Primitive is the step of the hash of that name.
func Primitive(name string) Step {
	f, ok := hash.Primitives[name]
	if !ok {
		panic("chain: no primitive is named " + name)
	}
	return Apply(name, f)
}

// Derive is the step that derives so many bytes from the header as a password and the digest as a salt.
func Derive(name string, kdf func(b *ir.Builder, password, salt []ir.Byte, size int) []ir.Byte, size int) Step {
	return NewStage(name, func(b *ir.Builder, header, digest []ir.Byte) []ir.Byte { return kdf(b, header, digest, size) })
}

// Visit calls f for each step, on every arm of the forks, with the size of the digest that reaches it. For a stage, f
// returns the size that it leaves.
func Visit(steps []Step, digestSize int, f func(s Step, digestSize int) int) int {
	for _, step := range steps {
		outputSize := f(step, digestSize)
		if step.Fork != nil {
			for _, arm := range step.Fork.Arms {
				outputSize = Visit(arm, digestSize, f)
			}
		}
		digestSize = outputSize
	}
	return digestSize
}

// Names describes a run's stages in a profile. A run with none only compares the digest with the target.
func Names(stages []*Stage) (names []string) {
	if len(stages) == 0 {
		return []string{"compare"}
	}
	for _, stage := range stages {
		names = append(names, stage.Name)
	}
	return names
}
