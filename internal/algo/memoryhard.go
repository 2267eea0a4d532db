package algo

import (
	"fmt"
	"slices"

	"adit/internal/algo/chain"
	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

// A memory-hard function is a stage by itself, since it needs a launch shape of its own.
var (
	lyra2RE   = lyra2("lyra2-re", hash.Lyra2RE)
	lyra2V2   = lyra2("lyra2-v2", hash.Lyra2V2)
	lyra2V3   = lyra2("lyra2-v3", hash.Lyra2V3)
	lyra2Z    = lyra2("lyra2-z", hash.Lyra2Z)
	lyra2Z330 = lyra2("lyra2-z330", hash.Lyra2Z330)
)

func lyra2(name string, l hash.Lyra2) []chain.Step {
	return seq(chain.Apply(name+"-absorb", l.Absorb), chain.Apply(name, l.Fill), chain.Apply(name+"-squeeze", l.Squeeze))
}

func argon2d(a hash.Argon2d) *chain.Chain {
	name := fmt.Sprint("argon2d", a.KiB)
	return slow(plain(chain.Apply(name+"-start", a.Start), chain.Apply(name, a.Fill), chain.Apply("argon2-tag", a.Tag)))
}

// ahead makes stages work on the front of a digest, while so many bytes ride along behind it.
func ahead(behind int, steps ...chain.Step) (wrapped []chain.Step) {
	for _, s := range steps {
		wrapped = append(wrapped, chain.NewStage(s.Stage.Name, func(b *ir.Builder, header, digest []ir.Byte) []ir.Byte {
			front := len(digest) - behind
			return slices.Concat(s.Stage.Build(b, header, digest[:front:front]), digest[front:])
		}))
	}
	return wrapped
}

// eachHalf takes the first half of a digest of so many bytes through some stages, and the second through others.
func eachHalf(size int, first, second []chain.Step) (steps []chain.Step) {
	swap := chain.Apply("swap", func(_ *ir.Builder, digest []ir.Byte) []ir.Byte {
		return slices.Concat(digest[size/2:], digest[:size/2])
	})
	for _, half := range [][]chain.Step{first, second} {
		steps = append(steps, ahead(size/2, half...)...)
		steps[len(steps)-1] = joined(steps[len(steps)-1], swap)
	}
	return steps
}

// neoscrypt mixes one key in two ways, and xors the results.
func neoscrypt() []chain.Step {
	const size, cells = 256, 128
	twice := chain.Apply("copy", func(_ *ir.Builder, key []ir.Byte) []ir.Byte { return slices.Concat(key, key) })
	return slices.Concat(
		seq(joined(chain.Derive("fastkdf", hash.FastKDF, size), twice)),
		eachHalf(2*size, seq(chain.Apply("romix-chacha", hash.ROMix(cells, hash.ChaCha(20)))), seq(chain.Apply("romix-salsa", hash.ROMix(cells, hash.Salsa(20))))),
		seq(joined(xorHalves, chain.Derive("fastkdf", hash.FastKDF, 32))),
	)
}

var xorHalves = chain.Apply("xor", func(_ *ir.Builder, digest []ir.Byte) []ir.Byte {
	words := ir.Regroup[ir.U32](digest...)
	half := words[:len(words)/2]
	for i := range half {
		half[i] = half[i].Xor(words[len(half)+i])
	}
	return ir.Regroup[ir.Byte](half...)
})

// x21sTail writes three short digests over the start of the long one, in turn.
var x21sTail = slices.Concat(seq(overwriting(haval), overwriting(tiger)), ahead(32, lyra2V2...), seq(streebog, sha256))

func overwriting(s chain.Step) chain.Step {
	return chain.NewStage(s.Stage.Name, func(b *ir.Builder, header, digest []ir.Byte) []ir.Byte {
		short := s.Stage.Build(b, header, digest)
		return slices.Concat(short, digest[len(short):])
	})
}
