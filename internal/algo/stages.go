package algo

import (
	"slices"

	"adit/internal/algo/chain"
	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

// Chains share their stages, so that a device can compile each just once. Where a hash has a 512-bit variant, a name
// without a size is that one.
var (
	blake       = chain.Primitive("blake512")
	blake256    = chain.Primitive("blake256-14")
	blake256r8  = chain.Primitive("blake256-8")
	blake2b     = chain.Primitive("blake2b")
	blake2s     = chain.Primitive("blake2s")
	bmw         = chain.Primitive("bmw512")
	bmw256      = chain.Primitive("bmw256")
	cube        = chain.Primitive("cubehash512")
	cube256     = chain.Primitive("cubehash256")
	groestl256  = chain.Primitive("groestl256")
	skein256    = chain.Primitive("skein256")
	echo        = chain.Primitive("echo512")
	fugue       = chain.Primitive("fugue512")
	fugue256    = chain.Primitive("fugue256")
	groestl     = chain.Primitive("groestl512")
	hamsi       = chain.Primitive("hamsi512")
	haval       = chain.Primitive("haval256-5")
	hefty1      = chain.Primitive("hefty1")
	jh          = chain.Primitive("jh512")
	keccak      = chain.Primitive("keccak512")
	keccak256   = chain.Primitive("keccak256")
	luffa       = chain.Primitive("luffa512")
	sha256      = chain.Primitive("sha256")
	sha3        = chain.Primitive("sha3-256")
	sha512      = chain.Primitive("sha512")
	sha512t256  = chain.Primitive("sha512-256")
	shabal      = chain.Primitive("shabal512")
	shavite     = chain.Primitive("shavite512")
	simd        = chain.Primitive("simd512")
	skein       = chain.Primitive("skein512")
	sm3         = chain.Primitive("sm3")
	streebog    = chain.Primitive("streebog512")
	streebog256 = chain.Primitive("streebog256")
	tiger       = chain.Primitive("tiger")
	whirlpool   = chain.Primitive("whirlpool")
	whirlpoolT  = chain.Primitive("whirlpool1")

	havalPadded = padded(haval)

	// ripemdHalves hashes each half of the digest by itself.
	ripemdHalves = chain.Apply("ripemd160-halves", func(b *ir.Builder, digest []ir.Byte) []ir.Byte {
		return slices.Concat(hash.RIPEMD160(b, digest[:32]), hash.RIPEMD160(b, digest[32:]))
	})
)

// joined is two stages as one, which a device never splits.
func joined(first, second chain.Step) chain.Step {
	name := first.Stage.Name + "+" + second.Stage.Name
	return chain.NewStage(name, func(b *ir.Builder, header, digest []ir.Byte) []ir.Byte {
		return second.Stage.Build(b, header, first.Stage.Build(b, header, digest))
	})
}

// reversed is a stage with its digest back to front.
func reversed(s chain.Step) chain.Step {
	return joined(s, chain.Apply("reverse", func(_ *ir.Builder, digest []ir.Byte) []ir.Byte {
		digest = slices.Clone(digest)
		slices.Reverse(digest)
		return digest
	}))
}

// padded is a stage with zeros after its digest, up to 64 bytes.
func padded(s chain.Step) chain.Step { return joined(s, padTo("pad", 64)) }

// widened is some stages, each of which hashes the digest with zeros after it, up to 128 bytes.
func widened(steps []chain.Step) (wide []chain.Step) {
	for _, s := range steps {
		wide = append(wide, joined(padTo("pad128", 128), s))
	}
	return wide
}

func padTo(name string, size int) chain.Step {
	return chain.Apply(name, func(b *ir.Builder, digest []ir.Byte) []ir.Byte {
		return slices.Concat(digest, ir.Consts(b, make([]byte, size-len(digest))...))
	})
}

// folded is a stage whose bytes 0 to 31 are xored with its bytes 16 to 47.
func folded(s chain.Step) chain.Step {
	return joined(s, chain.Apply("fold", func(_ *ir.Builder, digest []ir.Byte) []ir.Byte {
		words := ir.Regroup[ir.U64](digest...)
		for i := range 4 {
			words[i] = words[i].Xor(words[i+2])
		}
		return ir.Regroup[ir.Byte](words[:4]...)
	}))
}
