package algo

import (
	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

var (
	cnOriginal = newCryptoNight("cryptonight", 2<<20, 0)
	cnV1       = newCryptoNight("cryptonight-v1", 2<<20, 4)
	cnXTL      = newCryptoNight("cryptonight-xtl", 2<<20, 5)
	cnLite     = newCryptoNight("cryptolight", 1<<20, 0)
	cnLiteV1   = newCryptoNight("cryptolight-v1", 1<<20, 4)

	cnStart  = stage("keccak+keys", hash.CryptoNightStart)
	cnFinish = chain(stage("keccak-f", hash.KeccakPermute), Step{Fork: &Fork{
		Arms: [][]Step{{blake256}, {groestl256}, {primitive("jh256")}, {skein256}},
		Choose: func(state []ir.Byte) ir.U32 {
			first := ir.Regroup[ir.U32](state[:4]...)[0]
			return first.And(first.Const(3))
		},
	}})
)

func newCryptoNight(name string, scratchBytes, tweakBit int) *blobHash {
	mix := hash.CryptoNight{Cells: scratchBytes / 16, Iterations: scratchBytes / 4, TweakBit: tweakBit}.Mix
	return &blobHash{usual: Algorithm{
		Name: name, Steps: then(chain(cnStart, Step{Stage: &Stage{name, mix}}), cnFinish...),
		HeaderSize: 76, NonceOffset: 39, Dialect: DialectLogin, Slow: true,
	}}
}
