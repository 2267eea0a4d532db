package algo

import "slices"

var (
	x11 = chain(blake, bmw, groestl, skein, jh, keccak, luffa, cube, shavite, simd, echo)
	x13 = then(x11, hamsi, fugue)
	x14 = then(x13, shabal)
	x15 = then(x14, whirlpool)
	x17 = then(x15, sha512, haval)

	x16 = chain(blake, bmw, groestl, jh, keccak, skein, luffa, cube, shavite, simd, echo,
		hamsi, fugue, shabal, whirlpool, sha512)
	// x16v2 has Tiger before three of the stages.
	x16v2 = chain(blake, bmw, groestl, jh, joined(padded(tiger), keccak), skein, joined(padded(tiger), luffa), cube,
		shavite, simd, echo, hamsi, fugue, shabal, whirlpool, joined(padded(tiger), sha512))

	gost = chain(streebog, reversed(streebog256))
	jha  = slices.Concat(chain(keccak), repeat(3, branch(0x01, groestl, skein), branch(0x01, blake, jh)))
)

var algorithms = declare([]*Algorithm{
	{Name: "allium", Steps: slices.Concat(chain(blake256, keccak256), then(lyra2RE, cube256), then(lyra2RE, skein256, groestl256)), DifficultyFactor: 256},
	{Name: "bastion", Steps: chain(padded(hefty1), luffa, branch(0x08, fugue, skein), whirlpool, fugue,
		branch(0x08, echo, luffa), shabal, skein, branch(0x08, shabal, whirlpool), shabal, branch(0x08, hamsi, luffa))},
	{Name: "bitcore", Aliases: []string{"timetravel10"}, Steps: x11[:10], Order: bySecond(x11[:10], 1492973331),
		First: chain(blake), DifficultyFactor: 256},
	{Name: "blake", Steps: chain(blake256)},
	{Name: "blake2b", Steps: chain(blake2b)},
	{Name: "blake2s", Steps: chain(blake2s)},
	{Name: "blakecoin", Steps: chain(blake256r8), Merkle: MerkleSingle},
	{Name: "bmw", Steps: chain(bmw256)},
	{Name: "bmw512", Steps: chain(bmw), DifficultyFactor: 256},
	{Name: "c11", Aliases: []string{"flax"}, Steps: x16[:11]},
	{Name: "decred", Steps: chain(blake256), HeaderSize: 180, NonceOffset: 140, Dialect: DialectDecred},
	{Name: "deep", Steps: chain(luffa, cube, echo)},
	{Name: "dmd-gr", Aliases: []string{"diamond"}, Steps: chain(groestl, groestl), DifficultyFactor: 256},
	{Name: "exosis", Steps: x11[:8], Order: bySecond(x11[:8], 1538556426), DifficultyFactor: 256},
	{Name: "fresh", Steps: chain(shavite, simd, shavite, simd, echo), DifficultyFactor: 256},
	{Name: "fugue256", Steps: chain(fugue256), DifficultyFactor: 256, Merkle: MerkleSingle},
	{Name: "gostcoin", Steps: gost, Merkle: MerkleGOST},
	{Name: "gostd", Aliases: []string{"gost"}, Steps: gost},
	{Name: "groestl", Steps: chain(groestl, groestl), DifficultyFactor: 256, Merkle: MerkleSingle},
	{Name: "hmq1725", Aliases: []string{"hmq17"}, DifficultyFactor: 65536, Steps: chain(bmw, whirlpool,
		branch(0x18, groestl, skein), jh, keccak, branch(0x18, blake, bmw), luffa, cube,
		branch(0x18, keccak, jh), shavite, simd, branch(0x18, whirlpool, havalPadded), echo, blake,
		branch(0x18, shavite, luffa), hamsi, fugue, branch(0x18, echo, simd), shabal, whirlpool,
		branch(0x18, fugue, sha512), groestl, sha512, branch(0x18, havalPadded, whirlpool), bmw)},
	{Name: "hsr", Aliases: []string{"hshare", "x13sm3"}, Steps: then(x11, padded(sm3), hamsi, fugue)},
	{Name: "jackpot", Steps: jha, DifficultyFactor: 65536},
	{Name: "jha", Steps: jha, DifficultyFactor: 65536},
	{Name: "keccak", Steps: chain(keccak256), DifficultyFactor: 128, Merkle: MerkleSingle},
	{Name: "keccakc", Steps: chain(keccak256), DifficultyFactor: 256},
	{Name: "lbry", Steps: chain(sha256, sha256, sha512, ripemdHalves, sha256, sha256), HeaderSize: 112,
		DifficultyFactor: 256, Dialect: DialectLBRY},
	{Name: "luffa", Aliases: []string{"doom"}, Steps: chain(luffa)},
	{Name: "lyra2", Aliases: []string{"lyra2re"}, Steps: slices.Concat(chain(blake256, keccak256), then(lyra2RE, skein256, groestl256)), DifficultyFactor: 128},
	{Name: "lyra2v2", Aliases: []string{"lyra2rev2"}, DifficultyFactor: 256,
		Steps: slices.Concat(chain(blake256, keccak256, cube256), then(lyra2V2, skein256, cube256, bmw256))},
	{Name: "lyra2v3", Aliases: []string{"lyra2rev3"}, Steps: slices.Concat(chain(blake256), then(lyra2V3, cube256), then(lyra2V3, bmw256)), DifficultyFactor: 256},
	{Name: "lyra2z", Steps: then(chain(blake256), lyra2Z...), DifficultyFactor: 256},
	{Name: "myr-gr", Steps: chain(groestl, sha256)},
	{Name: "neoscrypt", Steps: neoscrypt(), DifficultyFactor: 65536},
	{Name: "nist5", Steps: chain(blake, groestl, jh, keccak, skein)},
	{Name: "penta", Aliases: []string{"pentablake"}, Steps: repeat(5, blake)},
	{Name: "phi", Aliases: []string{"phi1612"}, Steps: chain(skein, jh, cube, fugue, streebog, echo)},
	{Name: "polytimos", Steps: chain(skein, shabal, echo, luffa, fugue, streebog)},
	{Name: "quark", Steps: chain(blake, bmw, branch(0x08, groestl, skein), groestl, jh, branch(0x08, blake, bmw),
		keccak, skein, branch(0x08, keccak, jh))},
	{Name: "qubit", Steps: chain(luffa, cube, shavite, simd, echo)},
	{Name: "s3", Steps: chain(shavite, simd, skein)},
	named("scrypt", scryptByFactor[9]),
	yacoin.algorithm("scrypt-jane"),
	{Name: "sha256d", Aliases: []string{"bitcoin", "sha256"}, Steps: chain(sha256, sha256)},
	{Name: "sha256q", Steps: repeat(4, sha256)},
	{Name: "sha256t", Steps: repeat(3, sha256)},
	{Name: "sha3d", Steps: chain(sha3, sha3), Merkle: MerkleSHA3},
	{Name: "sha512256d", Steps: chain(sha512t256, sha512t256)},
	{Name: "sia", Steps: chain(reversed(blake2b)), NonceOffset: 32, Dialect: DialectSia},
	{Name: "sib", Aliases: []string{"x11gost"}, Steps: slices.Concat(x11[:6], chain(streebog), x11[6:])},
	{Name: "skein", Steps: chain(skein, sha256)},
	{Name: "skein2", Steps: chain(skein, skein)},
	{Name: "skunk", Steps: chain(skein, cube, fugue, streebog)},
	{Name: "sonoa", Steps: slices.Concat(x11, then(x11[1:], hamsi), x13[1:], then(x14[1:], hamsi, echo, shavite, bmw, shabal),
		x15[2:], then(x15[1:], sha512, whirlpool), x17[1:])},
	{Name: "timetravel", Steps: x11[:8], Order: bySecond(x11[:8], 1389040865), DifficultyFactor: 256},
	{Name: "tribus", Steps: chain(jh, keccak, echo)},
	{Name: "vanilla", Steps: chain(blake256r8)},
	{Name: "veltor", Aliases: []string{"thorsriddle"}, Steps: chain(skein, shavite, shabal, streebog)},
	{Name: "whirlcoin", Steps: repeat(4, whirlpoolT), Merkle: MerkleSingle},
	{Name: "whirlpool", Aliases: []string{"whirl"}, Steps: repeat(4, whirlpoolT)},
	{Name: "whirlpoolx", Steps: chain(folded(whirlpool))},
	{Name: "x11", Steps: x11},
	{Name: "x11evo", Steps: x11, Order: byDay(x11, 1462060800), First: chain(blake)},
	{Name: "x12", Steps: chain(blake, bmw, luffa, cube, shavite, simd, echo, groestl, skein, jh, keccak, hamsi)},
	{Name: "x13", Steps: x13},
	{Name: "x14", Steps: x14},
	{Name: "x15", Steps: x15},
	{Name: "x16r", Steps: x16, Order: byDigit(x16, parentDigits), DifficultyFactor: 256},
	{Name: "x16rt", Steps: x16, Order: byDigit(x16, timeDigits), DifficultyFactor: 256},
	{Name: "x16rv2", Steps: x16v2, Order: byDigit(x16v2, parentDigits), DifficultyFactor: 256},
	{Name: "x16s", Steps: x16, Order: byShuffle(x16, parentDigits), DifficultyFactor: 256},
	{Name: "x17", Steps: x17},
	{Name: "x21s", Steps: then(x16, x21sTail...), Order: followedBy(byShuffle(x16, parentDigits), x21sTail), First: x16,
		DifficultyFactor: 256},
	{Name: "zr5", Aliases: []string{"ziftr"}, Steps: zr5()},
})
