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
	"blake2b":     BLAKE2b,
	"blake2s":     BLAKE2s,
	"echo512":     ECHO512,
	"groestl256":  Groestl256,
	"groestl512":  Groestl512,
	"jh256":       JH256,
	"jh512":       JH512,
	"keccak256":   Keccak256,
	"keccak512":   Keccak512,
	"sha256":      SHA256,
	"sha3-256":    SHA3x256,
	"sha512":      SHA512,
	"sha512-256":  SHA512t256,
	"simd512":     SIMD512,
	"skein256":    Skein512t256,
	"skein512":    Skein512,
	"streebog256": Streebog256,
	"streebog512": Streebog512,
	"whirlpool":   Whirlpool,
	"whirlpool1":  WhirlpoolT,
}
