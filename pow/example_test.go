package pow_test

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"log"
	"slices"

	"adit/pow"
)

// genesis is the header of Bitcoin's first block.
var genesis, _ = hex.DecodeString("01000000" +
	"0000000000000000000000000000000000000000000000000000000000000000" +
	"3ba3edfd7a7b12b27ac72c3e67768f617fc81bc3888a51323a9fb8aa4b1e5e4a" +
	"29ab5f49" + "ffff001d" + "1dac2b7c")

func ExampleSum() {
	hash, err := pow.Sum("sha256d", genesis)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(hash)
	// Output: 000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f
}

func ExampleSum_errors() {
	_, err := pow.Sum("tribbus", genesis)
	fmt.Println(err)
	_, err = pow.Sum("tribus", genesis[:76])
	fmt.Println(err)
	// Output:
	// unknown algorithm "tribbus"; did you mean tribus?
	// a tribus header has 80 bytes, not 76
}

// A node that catches up has many headers at once.
func ExampleSumAll() {
	second, _ := hex.DecodeString("01000000" +
		"6fe28c0ab6f1b372c1a6a246ae63f74f931e8365e15a089c68d6190000000000" +
		"982051fd1e4ba744bbbe680e1fee14677ba1a3c3540bf7b1cdb606e857233e0e" +
		"61bc6649" + "ffff001d" + "01e36299")
	hashes, err := pow.SumAll("sha256d", [][]byte{genesis, second})
	if err != nil {
		log.Fatal(err)
	}
	for _, hash := range hashes {
		fmt.Println(hash)
	}
	// Output:
	// 000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f
	// 00000000839a8e6886ab5951d76f411475428afc90947ee320161bbf18eb6048
}

// A node checks a header against its nBits.
func ExampleVerify() {
	target, err := pow.BlockTarget(binary.LittleEndian.Uint32(genesis[72:]))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(target)
	fmt.Println(pow.Verify("sha256d", genesis, target))
	fmt.Println(pow.Verify("skein", genesis, target))
	// Output:
	// 00000000ffff0000000000000000000000000000000000000000000000000000
	// true <nil>
	// false <nil>
}

func ExampleParseTarget() {
	target, err := pow.ParseTarget("00000000ffff0000000000000000000000000000000000000000000000000000")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(pow.Verify("sha256d", genesis, target))
	// Output: true <nil>
}

// A pool checks a share against the difficulty that it set, and notes how good it was.
func ExampleShareTarget() {
	target, err := pow.ShareTarget("sha256d", 1024)
	if err != nil {
		log.Fatal(err)
	}
	hash, err := pow.Sum("sha256d", genesis)
	if err != nil {
		log.Fatal(err)
	}
	difficulty, err := pow.ShareDifficulty("sha256d", hash)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("accepted: %t, difficulty %.0f\n", target.MetBy(hash), difficulty)
	// Output: accepted: true, difficulty 2536
}

func ExampleAlgorithms() {
	fmt.Println(slices.Contains(pow.Algorithms(), "gostcoin"))
	// Output: true
}
