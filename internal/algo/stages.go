package algo

import (
	"slices"

	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

// Chains share their stages, so that a device can compile each just once. Where a hash has a 512-bit form, a name
// without a size is that form.
var (
	blake       = primitive("blake512")
	blake256    = primitive("blake256-14")
	blake256r8  = primitive("blake256-8")
	blake2b     = primitive("blake2b")
	blake2s     = primitive("blake2s")
	bmw         = primitive("bmw512")
	bmw256      = primitive("bmw256")
	cube        = primitive("cubehash512")
	cube256     = primitive("cubehash256")
	groestl256  = primitive("groestl256")
	skein256    = primitive("skein256")
	echo        = primitive("echo512")
	fugue       = primitive("fugue512")
	fugue256    = primitive("fugue256")
	groestl     = primitive("groestl512")
	hamsi       = primitive("hamsi512")
	haval       = primitive("haval256-5")
	hefty1      = primitive("hefty1")
	jh          = primitive("jh512")
	keccak      = primitive("keccak512")
	keccak256   = primitive("keccak256")
	luffa       = primitive("luffa512")
	sha256      = primitive("sha256")
	sha3        = primitive("sha3-256")
	sha512      = primitive("sha512")
	sha512t256  = primitive("sha512-256")
	shabal      = primitive("shabal512")
	shavite     = primitive("shavite512")
	simd        = primitive("simd512")
	skein       = primitive("skein512")
	sm3         = primitive("sm3")
	streebog    = primitive("streebog512")
	streebog256 = primitive("streebog256")
	tiger       = primitive("tiger")
	whirlpool   = primitive("whirlpool")
	whirlpoolT  = primitive("whirlpool1")

	havalPadded = padded(haval)

	// ripemdHalves hashes each half of the digest by itself.
	ripemdHalves = stage("ripemd160-halves", func(b *ir.Builder, digest []ir.Byte) []ir.Byte {
		return slices.Concat(hash.RIPEMD160(b, digest[:32]), hash.RIPEMD160(b, digest[32:]))
	})
)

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

// joined is two stages as one, which a device never parts.
func joined(first, second Step) Step {
	name := first.Stage.Name + "+" + second.Stage.Name
	return Step{Stage: &Stage{name, func(b *ir.Builder, header, digest []ir.Byte) []ir.Byte {
		return second.Stage.Build(b, header, first.Stage.Build(b, header, digest))
	}}}
}

// reversed is a stage with its digest back to front.
func reversed(s Step) Step {
	return joined(s, stage("reverse", func(_ *ir.Builder, digest []ir.Byte) []ir.Byte {
		digest = slices.Clone(digest)
		slices.Reverse(digest)
		return digest
	}))
}

// padded is a stage with zeros after its digest, up to 64 bytes.
func padded(s Step) Step {
	return joined(s, stage("pad", func(b *ir.Builder, digest []ir.Byte) []ir.Byte {
		return slices.Concat(digest, ir.Consts(b, make([]byte, 64-len(digest))...))
	}))
}

// folded is a stage whose bytes 0 to 31 are xored with its bytes 16 to 47.
func folded(s Step) Step {
	return joined(s, stage("fold", func(_ *ir.Builder, digest []ir.Byte) []ir.Byte {
		words := ir.Regroup[ir.U64](digest...)
		for i := range 4 {
			words[i] = words[i].Xor(words[i+2])
		}
		return ir.Regroup[ir.Byte](words[:4]...)
	}))
}
