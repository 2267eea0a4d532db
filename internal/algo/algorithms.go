package algo

import (
	"slices"

	"adit/internal/algo/autolykos"
	"adit/internal/algo/cryptonote"
	"adit/internal/algo/equihash"
	"adit/internal/algo/ethash"
	"adit/internal/algo/hash"
	"adit/internal/algo/scrypt"
	"adit/internal/algo/wildkeccak"
	"adit/internal/work"
)

var (
	x11 = seq(blake, bmw, groestl, skein, jh, keccak, luffa, cube, shavite, simd, echo)
	x13 = then(x11, hamsi, fugue)
	x14 = then(x13, shabal)
	x15 = then(x14, whirlpool)
	x17 = then(x15, sha512, haval)

	x17Wide = widened(x17)
	// quarkTail follows quark's first two stages.
	quarkTail = seq(branch(0x08, groestl, skein), groestl, jh, branch(0x08, blake, bmw), keccak, skein, branch(0x08, keccak, jh))

	x16 = seq(blake, bmw, groestl, jh, keccak, skein, luffa, cube, shavite, simd, echo,
		hamsi, fugue, shabal, whirlpool, sha512)
	// x16v2 has Tiger before three of the stages.
	x16v2 = seq(blake, bmw, groestl, jh, joined(padded(tiger), keccak), skein, joined(padded(tiger), luffa), cube,
		shavite, simd, echo, hamsi, fugue, shabal, whirlpool, joined(padded(tiger), sha512))

	gost = seq(streebog, reversed(streebog256))
	jha  = slices.Concat(seq(keccak), repeat(3, branch(0x01, groestl, skein), branch(0x01, blake, jh)))
)

// ravencoinFactor is its pools' scale, where the target of difficulty 1 is 0xff × 2^216.
const ravencoinFactor = 0xffp216 / work.UnitTarget

var algorithms = declare(append([]*Algorithm{
	{Name: "allium", Family: concat(seq(blake256, keccak256), then(lyra2RE, cube256), then(lyra2RE, skein256, groestl256)), DifficultyFactor: 256},
	{Name: "anime", Family: concat(seq(bmw, blake), quarkTail)},
	{Name: "argon2d250", Aliases: []string{"argon2d-crds"}, DifficultyFactor: 65536,
		Family: argon2d(hash.Argon2d{KiB: 250, Lanes: 4, Passes: 1, Version: 0x10})},
	{Name: "argon2d500", Aliases: []string{"argon2d-dyn"}, DifficultyFactor: 65536,
		Family: argon2d(hash.Argon2d{KiB: 500, Lanes: 8, Passes: 2, Version: 0x10})},
	{Name: "argon2d1000", DifficultyFactor: 65536,
		Family: argon2d(hash.Argon2d{KiB: 1000, Lanes: 8, Passes: 2, Version: 0x10})},
	{Name: "argon2d4096", Aliases: []string{"argon2d-uis"}, DifficultyFactor: 65536,
		Family: argon2d(hash.Argon2d{KiB: 4096, Lanes: 1, Passes: 1, Version: 0x13})},
	{Name: "argon2d16000", DifficultyFactor: 65536,
		Family: argon2d(hash.Argon2d{KiB: 16000, Lanes: 1, Passes: 1, Version: 0x10})},
	{Name: "autolykos2", Aliases: []string{"autolykos", "autolykos-v2", "ergo"}, Family: autolykos.Ergo, Merkle: noMerkle, Dialect: "ergo"},
	{Name: "bastion", Family: plain(padded(hefty1), luffa, branch(0x08, fugue, skein), whirlpool, fugue,
		branch(0x08, echo, luffa), shabal, skein, branch(0x08, shabal, whirlpool), shabal, branch(0x08, hamsi, luffa))},
	{Name: "bitcore", Aliases: []string{"timetravel10"}, Outdated: "Bitcore left it in 2020",
		Family: ordered(x11[:10], bySecond(x11[:10], 1492973331), blake), DifficultyFactor: 256},
	{Name: "blake", Aliases: []string{"blake256r14"}, Family: plain(blake256), HigherFactors: []float64{256}},
	{Name: "blake2b", Family: plain(blake2b)},
	{Name: "blake2s", Family: plain(blake2s)},
	{Name: "blakecoin", Aliases: []string{"blake256r8"}, Family: plain(blake256r8), Merkle: merkleSingle, HigherFactors: []float64{256}},
	{Name: "bmw", Family: plain(bmw256)},
	{Name: "bmw512", Family: plain(bmw), DifficultyFactor: 256},
	{Name: "c11", Aliases: []string{"flax"}, Family: plain(x16[:11]...)},
	blobs(Algorithm{Name: "cryptolight", Aliases: []string{"cryptonight-light", "cryptonight-lite", "cn-lite/0"}, Outdated: "Aeon left it in 2018",
		Family: cryptonote.CryptoLight, Dialect: "cryptonote"}),
	blobs(Algorithm{Name: "cryptolight-v1", Aliases: []string{"cn-lite/1"}, Family: cryptonote.CryptoLightV1, Dialect: "cryptonote"}),
	blobs(Algorithm{Name: "cryptonight", Aliases: []string{"cn/0"}, Outdated: "Monero left it in 2018", Family: cryptonote.CryptoNight, Dialect: "cryptonote"}),
	{Name: "decred", Outdated: "Decred has used BLAKE3 since 2023",
		Family: sized(180, 140, blake256), Merkle: noMerkle, Dialect: "decred"},
	{Name: "deep", Family: plain(luffa, cube, echo)},
	{Name: "dmd-gr", Aliases: []string{"diamond"}, Family: plain(groestl, groestl), DifficultyFactor: 256},
	// Its factor is ccminer's scale, where the target of difficulty 1 begins 00ffff.
	{Name: "equihash", Aliases: []string{"equi"}, Family: equihash.Mined, DifficultyFactor: 1 << 24, Merkle: noMerkle, Dialect: "zcash"},
	{Name: "etchash", Family: ethash.Etchash, Merkle: noMerkle, Dialect: EthashDialect},
	{Name: "ethash", Aliases: []string{"daggerhashimoto"}, Family: ethash.Ethash, Merkle: noMerkle, Dialect: EthashDialect},
	{Name: "evrprogpow", Family: ethash.EvrProgPoW, DifficultyFactor: ravencoinFactor, Merkle: noMerkle, Dialect: "kawpow"},
	{Name: "exosis", Family: ordered(x11[:8], bySecond(x11[:8], 1538556426)), DifficultyFactor: 256},
	{Name: "firopow", Aliases: []string{"firo"}, Family: ethash.FiroPoW, Merkle: noMerkle, Dialect: "kawpow"},
	blobs(Algorithm{Name: "fishhash", Family: ethash.FishHash, Dialect: "ironfish"}),
	{Name: "fresh", Family: plain(shavite, simd, shavite, simd, echo), DifficultyFactor: 256},
	{Name: "fugue256", Aliases: []string{"fugue"}, Family: plain(fugue256), DifficultyFactor: 256, Merkle: merkleSingle},
	{Name: "ghostrider", Aliases: []string{"gr"}, Family: ghostRider(x16[:15]), DifficultyFactor: 65536, PrefersCPU: true},
	{Name: "gostcoin", Family: plain(gost...), Merkle: merkleGOST},
	{Name: "gostd", Aliases: []string{"gost"}, Family: plain(gost...),
		ForeignChecksum: "GOSTcoin's blocks need -a gostcoin; gostd builds another Merkle tree"},
	blobs(Algorithm{Name: "graft", Outdated: "Graft left it in 2018", Family: cryptonote.Graft, Dialect: "cryptonote"}),
	{Name: "groestl", Family: plain(groestl, groestl), DifficultyFactor: 256, Merkle: merkleSingle, HigherFactors: []float64{4096}},
	{Name: "heavy", Family: sized(84, 76, heavy...), Merkle: merkleHeavy, Dialect: "heavy"},
	{Name: "hmq1725", Aliases: []string{"hmq17"}, DifficultyFactor: 65536, Family: plain(bmw, whirlpool,
		branch(0x18, groestl, skein), jh, keccak, branch(0x18, blake, bmw), luffa, cube,
		branch(0x18, keccak, jh), shavite, simd, branch(0x18, whirlpool, havalPadded), echo, blake,
		branch(0x18, shavite, luffa), hamsi, fugue, branch(0x18, echo, simd), shabal, whirlpool,
		branch(0x18, fugue, sha512), groestl, sha512, branch(0x18, havalPadded, whirlpool), bmw)},
	{Name: "hsr", Aliases: []string{"hshare", "x13sm3"}, Family: concat(x11, seq(padded(sm3), hamsi, fugue))},
	{Name: "jackpot", Family: plain(jha...), DifficultyFactor: 65536},
	{Name: "jha", Family: plain(jha...), DifficultyFactor: 65536},
	{Name: "karlsenhashv2", Aliases: []string{"karlsenv2"}, Family: ethash.KarlsenHashV2, Merkle: noMerkle, Dialect: "kaspa"},
	{Name: "kawpow", Aliases: []string{"ravencoin"}, Family: ethash.KawPoW, DifficultyFactor: ravencoinFactor, Merkle: noMerkle, Dialect: "kawpow"},
	{Name: "keccak", Family: plain(keccak256), DifficultyFactor: 128, Merkle: merkleSingle, HigherFactors: []float64{256}},
	{Name: "keccakc", Family: plain(keccak256), DifficultyFactor: 256},
	{Name: "lbry", Family: sized(112, 108, sha256, sha256, sha512, ripemdHalves, sha256, sha256),
		DifficultyFactor: 256, Dialect: "lbry"},
	{Name: "luffa", Aliases: []string{"doom"}, Family: plain(luffa)},
	{Name: "lyra2", Aliases: []string{"lyra2re"}, Outdated: "Vertcoin left it in 2015",
		Family: concat(seq(blake256, keccak256), then(lyra2RE, skein256, groestl256)), DifficultyFactor: 128},
	{Name: "lyra2v2", Aliases: []string{"lyra2rev2"}, DifficultyFactor: 256,
		Family: concat(seq(blake256, keccak256, cube256), then(lyra2V2, skein256, cube256, bmw256))},
	{Name: "lyra2v3", Aliases: []string{"lyra2rev3"}, Outdated: "Vertcoin left it in 2021",
		Family: concat(seq(blake256), then(lyra2V3, cube256), then(lyra2V3, bmw256)), DifficultyFactor: 256},
	{Name: "lyra2z", Outdated: "Zcoin left it in 2018",
		Family: concat(seq(blake256), lyra2Z), DifficultyFactor: 256},
	{Name: "lyra2z330", Family: slow(concat(lyra2Z330)), DifficultyFactor: 256, PrefersCPU: true},
	{Name: "meowpow", Family: ethash.MeowPoW, DifficultyFactor: ravencoinFactor, Merkle: noMerkle, Dialect: "kawpow"},
	{Name: "mike", Family: ghostRider(x16[:11]), DifficultyFactor: 65536, PrefersCPU: true},
	{Name: "minotaurx", Family: minotaurX(), HigherFactors: []float64{4096}, PrefersCPU: true},
	{Name: "mjollnir", Family: plain(heavy...), Merkle: merkleHeavy, Dialect: "mjollnir"},
	blobs(Algorithm{Name: "monero", Outdated: "Monero left it in 2018, and now uses RandomX", Family: cryptonote.Monero, Dialect: "cryptonote"}),
	{Name: "myr-gr", Aliases: []string{"myriad-groestl", "groestl-myriad", "myriad"}, Family: plain(groestl, sha256), HigherFactors: []float64{256, 4096}},
	{Name: "neoscrypt", Aliases: []string{"neo"}, Family: plain(neoscrypt()...), DifficultyFactor: 65536},
	{Name: "nist5", Family: plain(blake, groestl, jh, keccak, skein)},
	{Name: "penta", Aliases: []string{"pentablake"}, Family: plain(repeat(5, blake)...)},
	{Name: "phi", Aliases: []string{"phi1612"}, Outdated: "Luxcoin left it in 2018",
		Family: plain(skein, jh, cube, fugue, streebog, echo)},
	{Name: "phi2", Family: phi2{phi2Plain}, Parameter: parsePhi2, DifficultyFactor: 256, Dialect: "phi2"},
	{Name: "polytimos", Family: plain(skein, shabal, echo, luffa, fugue, streebog)},
	blobs(Algorithm{Name: "progpowz", Aliases: []string{"progpow-zano", "zano"}, Family: ethash.ProgPoWZ, Dialect: EthProxyDialect}),
	{Name: "quark", Family: concat(seq(blake, bmw), quarkTail)},
	{Name: "qubit", Family: plain(luffa, cube, shavite, simd, echo)},
	{Name: "s3", Family: plain(shavite, simd, skein)},
	{Name: "scrypt", Family: scrypt.Litecoin, Parameter: scrypt.Parse, DifficultyFactor: 65536},
	{Name: "scrypt-jane", Family: scrypt.Yacoin, Parameter: scrypt.ParseJane, DifficultyFactor: 65536},
	{Name: "sha256d", Aliases: []string{"bitcoin", "sha256", "sha256asicboost"}, Family: plain(sha256, sha256), RollsVersion: true},
	{Name: "sha256q", Family: plain(repeat(4, sha256)...)},
	{Name: "sha256t", Family: plain(repeat(3, sha256)...)},
	{Name: "sha3d", Aliases: []string{"sha3-256d"}, Family: plain(sha3, sha3), Merkle: merkleSHA3},
	{Name: "sha512256d", Family: plain(sha512t256, sha512t256)},
	{Name: "sia", Outdated: "Sia has needed nonces that are multiples of 1009 since 2018",
		Family: sized(80, 32, reversed(blake2b)), Merkle: noMerkle, Dialect: "sia"},
	{Name: "sib", Aliases: []string{"x11gost"}, Family: concat(x11[:6], seq(streebog), x11[6:])},
	{Name: "skein", Family: plain(skein, sha256)},
	{Name: "skein2", Family: plain(skein, skein)},
	{Name: "skunk", Family: plain(skein, cube, fugue, streebog)},
	{Name: "sonoa", Family: concat(x11, then(x11[1:], hamsi), x13[1:], then(x14[1:], hamsi, echo, shavite, bmw, shabal),
		x15[2:], then(x15[1:], sha512, whirlpool), x17[1:])},
	blobs(Algorithm{Name: "stellite", Outdated: "Stellite left it in 2018", Family: cryptonote.Stellite, Dialect: "cryptonote"}),
	{Name: "timetravel", Aliases: []string{"timetravel8"}, Family: ordered(x11[:8], bySecond(x11[:8], 1389040865)), DifficultyFactor: 256},
	{Name: "tribus", Family: plain(jh, keccak, echo)},
	{Name: "vanilla", Aliases: []string{"blake256r8vnl"}, Family: plain(blake256r8), HigherFactors: []float64{256}},
	{Name: "veltor", Aliases: []string{"thorsriddle"}, Family: plain(skein, shavite, shabal, streebog)},
	{Name: "whirlcoin", Family: plain(repeat(4, whirlpoolT)...), Merkle: merkleSingle},
	{Name: "whirlpool", Aliases: []string{"whirl"}, Family: plain(repeat(4, whirlpoolT)...)},
	{Name: "whirlpoolx", Family: plain(folded(whirlpool))},
	blobs(Algorithm{Name: "wildkeccak", Family: wildkeccak.Boolberry, Dialect: "wildkeccak"}),
	{Name: "x11", Family: plain(x11...)},
	{Name: "x11evo", Family: ordered(x11, byDay(x11, 1462060800), blake)},
	{Name: "x12", Family: plain(blake, bmw, luffa, cube, shavite, simd, echo, groestl, skein, jh, keccak, hamsi)},
	{Name: "x13", Family: plain(x13...)},
	{Name: "x13bcd", Aliases: []string{"bcd"}, Family: concat(x13[:6], seq(padded(sm3)), x13[7:])},
	{Name: "x14", Family: plain(x14...)},
	{Name: "x15", Family: plain(x15...)},
	{Name: "x16r", Outdated: "Ravencoin left it in 2019; some of its forks have not",
		Family: ordered(x16, byDigit(x16, parentDigits)), DifficultyFactor: 256},
	{Name: "x16rt", Family: ordered(x16, byDigit(x16, timeDigits)), DifficultyFactor: 256},
	{Name: "x16rv2", Outdated: "Ravencoin left it in 2020; some of its forks have not",
		Family: ordered(x16v2, byDigit(x16v2, parentDigits)), DifficultyFactor: 256, HigherFactors: []float64{4096}},
	{Name: "x16s", Family: ordered(x16, byShuffle(x16, parentDigits)), DifficultyFactor: 256},
	{Name: "x17", Family: plain(x17...)},
	{Name: "x21s", Family: ordered(then(x16, x21sTail...), followedBy(byShuffle(x16, parentDigits), x21sTail), x16...),
		DifficultyFactor: 256},
	{Name: "xevan", Family: concat(seq(blake), x17Wide[1:], x17Wide), DifficultyFactor: 256},
	{Name: "zr5", Aliases: []string{"ziftr"}, Family: plain(zr5()...), Dialect: "zr5"},
}, yespowerCoins...))
