package cryptonote

import (
	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

// The coins that hash with CryptoNight.
var (
	CryptoNight   = &Coin{Name: "cryptonight", Eras: []Era{{AnyVersion, original}}}
	CryptoLight   = &Coin{Name: "cryptolight", Eras: []Era{{AnyVersion, cryptoNight("cryptolight", 1<<20, 0)}}}
	CryptoLightV1 = &Coin{Name: "cryptolight-v1", Eras: []Era{{AnyVersion, cryptoNight("cryptolight-v1", 1<<20, 4)}}}
	Graft         = &Coin{Name: "graft", Eras: []Era{{7, original}, {8, variant1}}}
	Monero        = &Coin{Name: "monero", Eras: []Era{{6, original}, {7, variant1}}}
	Stellite      = &Coin{Name: "stellite", Eras: []Era{{2, original}, {3, variant1}, {4, cryptoNight("cryptonight-xtl", 2<<20, 5)}}}
)

var (
	original = cryptoNight("cryptonight", 2<<20, 0)
	variant1 = cryptoNight("cryptonight-v1", 2<<20, 4)
)

// FinalHash lets Keccak's state pick the hash that ends CryptoNight. Each arm is one stage.
func FinalHash() *chain.Fork {
	fork := &chain.Fork{Choose: func(state []ir.Byte) ir.U32 {
		first := ir.Regroup[ir.U32](state[:4]...)[0]
		return first.And(first.Const(3))
	}}
	for _, primitive := range []string{"blake256-14", "groestl256", "jh256", "skein256"} {
		fork.Arms = append(fork.Arms, []chain.Step{chain.Primitive(primitive)})
	}
	return fork
}

func cryptoNight(name string, scratchBytes, tweakBit int) *Hash {
	return &Hash{Spec: family.Spec{Name: name, HeaderSize: 76, NonceOffset: 39, Slow: true}, Steps: []chain.Step{
		chain.Apply("keccak+keys", hash.CryptoNightStart),
		chain.NewStage(name, hash.CryptoNight{Cells: scratchBytes / 16, Iterations: scratchBytes / 4, TweakBit: tweakBit}.Mix),
		chain.Apply("keccak-f", hash.KeccakPermute),
		{Fork: FinalHash()},
	}}
}
