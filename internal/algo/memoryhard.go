package algo

import (
	"slices"

	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

// A memory-hard function is a stage by itself, since it needs a launch shape of its own.
var (
	lyra2RE = lyra2("lyra2-re", hash.Lyra2RE)
	lyra2V2 = lyra2("lyra2-v2", hash.Lyra2V2)
	lyra2V3 = lyra2("lyra2-v3", hash.Lyra2V3)
	lyra2Z  = lyra2("lyra2-z", hash.Lyra2Z)
)

func lyra2(name string, l hash.Lyra2) []Step {
	return chain(stage(name+"-absorb", l.Absorb), stage(name, l.Fill), stage(name+"-squeeze", l.Squeeze))
}

// ahead makes stages work on the front of a digest, while so many bytes ride along behind it.
func ahead(behind int, steps ...Step) (wrapped []Step) {
	for _, s := range steps {
		wrapped = append(wrapped, Step{Stage: &Stage{s.Stage.Name, func(b *ir.Builder, header, digest []ir.Byte) []ir.Byte {
			front := len(digest) - behind
			return slices.Concat(s.Stage.Build(b, header, digest[:front:front]), digest[front:])
		}}})
	}
	return wrapped
}

// eachHalf takes the first half of a digest of so many bytes through some stages, and the second through others.
func eachHalf(size int, first, second []Step) (steps []Step) {
	swap := stage("swap", func(_ *ir.Builder, digest []ir.Byte) []ir.Byte {
		return slices.Concat(digest[size/2:], digest[:size/2])
	})
	for _, half := range [][]Step{first, second} {
		steps = append(steps, ahead(size/2, half...)...)
		steps[len(steps)-1] = joined(steps[len(steps)-1], swap)
	}
	return steps
}

// A kdf derives so many bytes from a password and a salt.
type kdf func(b *ir.Builder, password, salt []ir.Byte, size int) []ir.Byte

// derive is the stage that has the header as its password and the digest as its salt.
func derive(name string, f kdf, size int) Step {
	return Step{Stage: &Stage{name, func(b *ir.Builder, header, digest []ir.Byte) []ir.Byte { return f(b, header, digest, size) }}}
}

// neoscrypt mixes one key in two ways, and xors the results.
func neoscrypt() []Step {
	const size, cells = 256, 128
	twice := stage("copy", func(_ *ir.Builder, key []ir.Byte) []ir.Byte { return slices.Concat(key, key) })
	return slices.Concat(
		chain(joined(derive("fastkdf", hash.FastKDF, size), twice)),
		eachHalf(2*size, chain(stage("romix-chacha", hash.ROMix(cells, hash.ChaCha(20)))), chain(stage("romix-salsa", hash.ROMix(cells, hash.Salsa(20))))),
		chain(joined(xorHalves, derive("fastkdf", hash.FastKDF, 32))),
	)
}

var xorHalves = stage("xor", func(_ *ir.Builder, digest []ir.Byte) []ir.Byte {
	words := ir.Regroup[ir.U32](digest...)
	half := words[:len(words)/2]
	for i := range half {
		half[i] = half[i].Xor(words[len(half)+i])
	}
	return ir.Regroup[ir.Byte](half...)
})

// x21sTail writes three short digests over the start of the long one, in turn.
var x21sTail = slices.Concat(chain(overwriting(haval), overwriting(tiger)), ahead(32, lyra2V2...), chain(streebog, sha256))

func overwriting(s Step) Step {
	return Step{Stage: &Stage{s.Stage.Name, func(b *ir.Builder, header, digest []ir.Byte) []ir.Byte {
		short := s.Stage.Build(b, header, digest)
		return slices.Concat(short, digest[len(short):])
	}}}
}
