package cpu

import (
	"slices"
	"sync"
	"testing"

	"adit/internal/vectors"
)

func newHasher(t testing.TB, name string, path Path) *Hasher {
	t.Helper()
	h, err := NewHasher(named(name), path)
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
			h := newHasher(t, name, path)
			var headers [][]byte
			var want [][32]byte
			for len(headers) <= batchLanes {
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

func TestHasherRefusesTheInterpreter(t *testing.T) {
	if _, err := NewHasher(named("sha256d"), Interpreter); err == nil {
		t.Error("got a hasher")
	}
}
