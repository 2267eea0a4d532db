package cpu

import (
	"slices"
	"sync"
	"testing"

	"adit/internal/algo"
	"adit/internal/algo/chain"
	"adit/internal/algo/vectors"
	"adit/internal/compiler/vector"
	"adit/internal/device/devicetest"
	"adit/internal/work"
)

func newHasher(t testing.TB, a *chain.Chain, path Path) *Hasher {
	t.Helper()
	h, err := NewHasher(a, path)
	if slices.Max(Paths()) == Interpreter && err != nil {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(h.Close)
	return h
}

func TestHasherGivesKnownAnswers(t *testing.T) {
	// A fork, an order that depends on the header, a later stage that reads the header, and a nonce at another place.
	for name, path := range map[string]Path{"jha": AVX2, "timetravel": Fastest, "zr5": Fastest, "sia": AVX2, "decred": Fastest} {
		t.Run(name, func(t *testing.T) {
			h := newHasher(t, devicetest.Chain(t, name), path)
			var headers [][]byte
			var want [][32]byte
			for len(headers) <= vector.Lanes {
				for _, row := range vectors.Pows(name) {
					headers, want = append(headers, row.Header), append(want, row.Hash)
				}
			}
			var callers sync.WaitGroup
			for _, count := range []int{0, 1, 2, 17, len(headers)} {
				callers.Go(func() {
					if got, err := h.Hash(nil, headers[:count]...); err != nil || !slices.Equal(got, want[:count]) {
						t.Errorf("%d headers gave wrong hashes, or the error %v", count, err)
					}
				})
			}
			callers.Wait()
			if _, err := h.Hash(nil, headers[0], headers[0][1:]); err == nil {
				t.Error("a short header was hashed")
			}
		})
	}
}

func TestHasherRefusesTheInterpreterAndGeneratedDatasets(t *testing.T) {
	for name, path := range map[string]Path{"sha256d": Interpreter, "ethash": Fastest} {
		if _, err := NewHasher(devicetest.Chain(t, name), path); err == nil {
			t.Errorf("%s got a hasher", name)
		}
	}
}

// These are too slow for the interpreter's tests to take more than one row. Here each variant takes seconds.
func TestHasherGivesTheKnownCryptoNight(t *testing.T) {
	type variant struct {
		hasher  *Hasher
		headers [][]byte
		want    [][32]byte
	}
	variants := map[chain.Step]*variant{}
	for _, a := range algo.All() {
		if !a.Usual().Info().Slow || !*exhaustive && a.Name != "cryptolight-v1" {
			continue
		}
		for _, row := range vectors.Pows(a.Name) {
			p, err := a.Program(work.Header{Bytes: row.Header})
			if err != nil {
				t.Fatal(err)
			}
			c := p.(*chain.Chain)
			mix := c.Steps[1]
			if variants[mix] == nil {
				variants[mix] = &variant{hasher: newHasher(t, c, Fastest)}
			}
			v := variants[mix]
			v.headers, v.want = append(v.headers, row.Header), append(v.want, row.Hash)
		}
	}
	for mix, v := range variants {
		if got, err := v.hasher.Hash(nil, v.headers...); err != nil || !slices.Equal(got, v.want) {
			t.Errorf("%s gave wrong hashes, or the error %v", mix.Stage.Name, err)
		}
	}
}
