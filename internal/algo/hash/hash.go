// Package hash defines each primitive once, as its specification does, by recording it in a graph.
//
// A definition holds no midstate and no last-round shortcut: the compiler finds those. Where a specification makes
// an initial value by running its own rounds, so does the definition, and the compiler folds them.
package hash

import "adit/internal/compiler/ir"

// A Func records the hash of a message, whose length is fixed by then, and returns the digest.
type Func func(b *ir.Builder, message []ir.Byte) []ir.Byte

// Primitives lists every hash under the name that its known answers have.
var Primitives = map[string]Func{
	"blake256-14": BLAKE256(14),
	"blake256-8":  BLAKE256(8),
	"blake2b":     BLAKE2b,
	"blake2s":     BLAKE2s,
	"blake512":    BLAKE512,
	"bmw256":      BMW256,
	"bmw512":      BMW512,
	"cubehash256": CubeHash256,
	"cubehash512": CubeHash512,
	"echo512":     ECHO512,
	"fugue256":    Fugue256,
	"fugue512":    Fugue512,
	"groestl256":  Groestl256,
	"groestl512":  Groestl512,
	"hamsi512":    Hamsi512,
	"haval256-5":  HAVAL256,
	"hefty1":      HEFTY1,
	"jh256":       JH256,
	"jh512":       JH512,
	"keccak256":   Keccak256,
	"keccak512":   Keccak512,
	"luffa512":    Luffa512,
	"ripemd160":   RIPEMD160,
	"sha256":      SHA256,
	"sha3-256":    SHA3x256,
	"sha512":      SHA512,
	"sha512-256":  SHA512t256,
	"shabal512":   Shabal512,
	"shavite512":  SHAvite512,
	"simd512":     SIMD512,
	"skein256":    Skein512t256,
	"skein512":    Skein512,
	"sm3":         SM3,
	"streebog256": Streebog256,
	"streebog512": Streebog512,
	"tiger":       Tiger,
	"whirlpool":   Whirlpool,
	"whirlpool1":  WhirlpoolT,
}
