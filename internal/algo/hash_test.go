package algo_test

import (
	"testing"

	"adit/internal/algo"
	"adit/internal/algo/chain"
	"adit/internal/compiler/scalar"
)

// What it costs to check one share.
func BenchmarkHash(b *testing.B) {
	for _, name := range []string{"sha256d", "gostcoin", "x11", "x16r", "lyra2v2", "scrypt", "neoscrypt", "wildkeccak", "cryptonight", "scrypt-jane:21"} {
		b.Run(name, func(b *testing.B) {
			a, err := algo.Lookup(name)
			if err != nil {
				b.Fatal(err)
			}
			header := a.Sample()
			a.Usual().(*chain.Chain).Prepare(scalar.Native)
			for b.Loop() {
				if _, err := a.Hash(scalar.Native, header); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
