package algo

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
)

// A yespowerKind is a version of yespower, with the hash around it.
type yespowerKind struct {
	name string
	old  bool // version 0.5
	prf  hash.PRF
}

var (
	yespower1 = yespowerKind{"yespower", false, hash.HMACSHA256}
	yescrypt  = yespowerKind{"yescrypt", true, hash.HMACSHA256}
	// power2b has BLAKE2b in place of SHA-256, and keeps the shorter block in its HMAC.
	power2b = yespowerKind{"power2b", false, hash.PRF{Hash: hash.BLAKE2b, BlockSize: 64}}
)

// The limits on a coin's parameters. Those on r and the lower one on N are the reference code's.
const (
	leastYespowerN                = 1024
	leastYespowerR, mostYespowerR = 8, 32
	mostYespowerMiB               = 128 // for a nonce
	mostYespowerKey               = 128 // bytes
)

// coin declares the algorithm of a kind with some parameters. The key is the personal string: version 0.5 takes the
// header if there is none. The coin with the kind's own name lets users change the parameters.
func (k yespowerKind) coin(name string, n, r int, key string, aliases ...string) *Algorithm {
	a := &Algorithm{Name: name, Aliases: aliases, Family: slow(plain(k.steps(n, r, key)...)), DifficultyFactor: 65536}
	a.PrefersCPU = !k.old // a GPU has room on chip for the tables of version 0.5
	if name == k.name {
		a.Parameter = func(text string) (family.Family, error) { return k.parse(text, n, r) }
	}
	return a
}

// yespowerMixes are the stages with memory. Coins that differ only in their key share one.
var yespowerMixes family.Cache[hash.Yespower, chain.Step]

func (k yespowerKind) steps(n, r int, key string) []chain.Step {
	y := hash.Yespower{N: n, R: r, Old: k.old}
	name := fmt.Sprintf("%d-%d", n, r)
	if k.old {
		return seq(sha256, yespowerMixes.Get(y, func() chain.Step { return chain.NewStage("yescrypt-"+name, y.MixOld) }),
			chain.NewStage("client-key", func(b *ir.Builder, header, digest []ir.Byte) []ir.Byte {
				if key != "" {
					header = ir.Consts(b, []byte(key)...)
				}
				return hash.SHA256(b, k.prf.HMAC(b, digest, header))
			}))
	}
	const kept = 32 // bytes of the seed, which the last HMAC signs
	return seq(
		chain.Apply("pbkdf2", func(b *ir.Builder, message []ir.Byte) []ir.Byte {
			return k.prf.PBKDF2(b, k.prf.Hash(b, message), ir.Consts(b, []byte(key)...), hash.YespowerSeedSize)
		}),
		yespowerMixes.Get(y, func() chain.Step {
			return chain.Apply("yespower-"+name, func(b *ir.Builder, seed []ir.Byte) []ir.Byte { return slices.Concat(seed[:kept], y.Mix(b, seed)) })
		}),
		chain.Apply("hmac", func(b *ir.Builder, digest []ir.Byte) []ir.Byte { return k.prf.HMAC(b, digest[kept:], digest[:kept]) }),
	)
}

// otherYespowers holds the chains of parameters that users have given, by name.
var otherYespowers family.Cache[string, *chain.Chain]

// parse reads N,r,KEY. A number that is left out stays as it is given here.
func (k yespowerKind) parse(text string, n, r int) (family.Family, error) {
	fields := append(strings.SplitN(text, ",", 3), "", "")
	n, _ = strconv.Atoi(cmp.Or(fields[0], strconv.Itoa(n))) // a failure gives a number that is refused
	r, _ = strconv.Atoi(cmp.Or(fields[1], strconv.Itoa(r)))
	key := fields[2]
	switch {
	case n < leastYespowerN || bits.OnesCount(uint(n)) != 1 || r < leastYespowerR || r > mostYespowerR:
		return nil, fmt.Errorf("%s takes N,r or N,r,KEY, where N is a power of two from %d up and r is %d to %d", k.name, leastYespowerN, leastYespowerR, mostYespowerR)
	case n > mostYespowerMiB<<20/(128*r):
		return nil, fmt.Errorf("%s with N %d and r %d needs more than the limit of %d MiB for a hash", k.name, n, r, mostYespowerMiB)
	case len(key) > mostYespowerKey || strings.ContainsFunc(key, func(c rune) bool { return !strconv.IsPrint(c) }):
		return nil, fmt.Errorf("%s's key must be printable text of at most %d bytes", k.name, mostYespowerKey)
	}
	name := fmt.Sprintf("%s:%d,%d,%s", k.name, n, r, key)
	return otherYespowers.Get(name, func() *chain.Chain {
		c := slow(plain(k.steps(n, r, key)...))
		c.Name = k.name + ":" + text
		return c
	}), nil
}

var yespowerCoins = []*Algorithm{
	yespower1.coin("cpupower", 2048, 32, "CPUpower: The number of CPU working or available for proof-of-work mining"),
	power2b.coin("power2b", 2048, 32, "Now I am become Death, the destroyer of worlds", "yespower-b2b"),
	yescrypt.coin("yescrypt", 2048, 8, ""),
	yescrypt.coin("yescryptr8", 2048, 8, "Client Key"),
	yescrypt.coin("yescryptr16", 4096, 16, "Client Key"),
	yescrypt.coin("yescryptr32", 4096, 32, "WaviBanana"),
	yespower1.coin("yespower", 2048, 32, ""),
	yespower1.coin("yespoweradvc", 2048, 32, "Let the quest begin"),
	yespower1.coin("yespowerarwn", 2048, 32, "ARWN"),
	yespower1.coin("yespoweric", 2048, 32, "IsotopeC"),
	yespower1.coin("yespoweriots", 2048, 32, "Iots is committed to the development of IOT"),
	yespower1.coin("yespowerlitb", 2048, 32, "LITBpower: The number of LITB working or available for proof-of-work mini"),
	yespower1.coin("yespowerltncg", 2048, 32, "LTNCGYES"),
	yespower1.coin("yespowermgpc", 2048, 32, "Magpies are birds of the Corvidae family."),
	yespower1.coin("yespowermwc", 2048, 32, "Mining made easy and accessible to all - Miners World Coin 2025"),
	yespower1.coin("yespowerr16", 4096, 16, ""),
	yespower1.coin("yespowersugar", 2048, 32, "Satoshi Nakamoto 31/Oct/2008 Proof-of-work is essentially one-CPU-one-vote"),
	yespower1.coin("yespowertide", 2048, 8, ""),
	yespower1.coin("yespowerurx", 2048, 32, "UraniumX"),
}
