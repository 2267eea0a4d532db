package algo

import "slices"

var algorithms = declare([]*Algorithm{
	{Name: "blake2s", Steps: chain(blake2s)},
	{Name: "gostcoin", Steps: chain(streebog, reversed(streebog256)), Merkle: MerkleGOST},
	{Name: "gostd", Aliases: []string{"gost"}, Steps: chain(streebog, reversed(streebog256))},
	{Name: "sha256d", Aliases: []string{"bitcoin", "sha256"}, Steps: chain(sha256, sha256)},
	{Name: "skein", Steps: chain(skein, sha256)},
	{Name: "skein2", Steps: chain(skein, skein)},
	{Name: "tribus", Steps: chain(jh, keccak, echo)},
	{Name: "whirlcoin", Steps: slices.Repeat(chain(whirlpoolT), 4), Merkle: MerkleSingle},
	{Name: "whirlpool", Aliases: []string{"whirl"}, Steps: slices.Repeat(chain(whirlpoolT), 4)},
})
