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
