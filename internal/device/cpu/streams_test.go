package cpu

import (
	"slices"
	"testing"

	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/algo/hash"
	"adit/internal/compiler/vector/stream"
	"adit/internal/device"
	"adit/internal/device/devicetest"
)

// These are small, yet large enough for streams. The threads' first ranges take each number of streams in turn.
func TestEveryNumberOfStreamsAgreesWithTheDefinition(t *testing.T) {
	argon2 := hash.Argon2d{KiB: 128, Lanes: 4, Passes: 2, Version: 0x10}
	night := hash.CryptoNight{Cells: 1 << 14, Iterations: 1 << 12, TweakBit: 4, Unaddressed: 1 << 13}
	for name, steps := range map[string][]chain.Step{
		"yespower":    {chain.Derive("seed", hash.HMACSHA256.PBKDF2, hash.YespowerSeedSize), chain.Apply("mix", hash.Yespower{N: 32, R: 8}.Mix)},
		"yescrypt":    {chain.Primitive("sha256"), chain.NewStage("mix", hash.Yespower{N: 128, R: 8, Old: true}.MixOld)},
		"argon2d":     {chain.Apply("start", argon2.Start), chain.Apply("fill", argon2.Fill)},
		"cryptonight": {chain.Apply("start", hash.CryptoNightStart), chain.NewStage("mix", night.Mix), chain.Apply("end", hash.KeccakPermute)},
	} {
		c := &chain.Chain{Spec: family.Spec{Name: name, HeaderSize: 80, NonceOffset: 76}, Steps: steps}
		r := device.Range{Header: c.Sample(), Limit: 1 << 31, Count: 2*stream.Granule + 1}
		want := devicetest.Hash(c, r)
		for _, path := range slices.DeleteFunc(Paths(), func(p Path) bool { return !*exhaustive && p != AVX2 && p != slices.Max(Paths()) }) {
			s := devicetest.Searcher(t, New(1, path), c)
			if streamed := s.(*searcher).codeCache.streamed; streamed != path.hasStreams() {
				t.Errorf("%s on %v has streams: %t", name, path, streamed)
			}
			for turn := range stream.Counts {
				if got := search(t, s, r); !slices.Equal(got, want) {
					t.Errorf("%s on %v, turn %d: got %v, want %v", name, path, turn, got, want)
				}
			}
		}
	}
}
