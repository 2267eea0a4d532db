// Package hash defines each primitive once, as its specification does, by recording it in a graph.
//
// A definition holds no midstate and no last-round shortcut: the compiler finds those. Where a specification makes
// an initial value by running its own rounds, so does the definition, and the compiler folds them.
package hash

import "adit/internal/ir"

// A Func records the hash of a message, whose length is fixed by then, and returns the digest.
type Func func(b *ir.Builder, message []ir.Byte) []ir.Byte

// Primitives lists every hash under the name that its known answers have.
var Primitives = map[string]Func{
	"blake2b":    BLAKE2b,
	"blake2s":    BLAKE2s,
	"sha256":     SHA256,
	"sha512":     SHA512,
	"sha512-256": SHA512t256,
}
