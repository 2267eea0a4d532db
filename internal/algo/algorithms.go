package algo

// gost is the hash of GOSTcoin.
var gost = chain(streebog, reversed(streebog256))

var algorithms = declare([]*Algorithm{
	{Name: "blake2s", Steps: chain(blake2s)},
	{Name: "gostcoin", Steps: gost, Merkle: MerkleGOST},
	{Name: "gostd", Aliases: []string{"gost"}, Steps: gost},
	{Name: "sha256d", Aliases: []string{"bitcoin", "sha256"}, Steps: chain(sha256, sha256)},
	{Name: "skein", Steps: chain(skein, sha256)},
	{Name: "skein2", Steps: chain(skein, skein)},
	{Name: "tribus", Steps: chain(jh, keccak, echo)},
	{Name: "whirlcoin", Steps: repeat(4, whirlpoolT), Merkle: MerkleSingle},
	{Name: "whirlpool", Aliases: []string{"whirl"}, Steps: repeat(4, whirlpoolT)},
})
