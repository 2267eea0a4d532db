package cpu

import (
	"slices"
	"sync"
	"testing"

	"adit/internal/algo"
	"adit/internal/algo/chain"
	"adit/internal/algo/vectors"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/vector/stream"
	"adit/internal/device/devicetest"
)

func newHasher(t testing.TB, a *chain.Chain, path Path) *Hasher {
	t.Helper()
	h, err := NewHasher(a, path)
	if path == Interpreter { // which is no use to a caller, but must be right
		h = &Hasher{}
		h.codeCache, err = newCodeCache(a, path, 1, true)
	}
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

func TestOneLongCallChoosesTheNumberOfStreams(t *testing.T) {
	a, known := devicetest.Chain(t, "argon2d250"), vectors.Pows("argon2d250")[0]
	h := newHasher(t, a, Fastest)
	hash := func(granules int) {
		got, err := h.Hash(nil, slices.Repeat([][]byte{known.Header}, granules*int(h.codeCache.granule()))...)
		if err != nil || slices.ContainsFunc(got, func(hash [32]byte) bool { return hash != known.Hash }) {
			t.Fatalf("wrong hashes, or the error %v", err)
		}
	}
	hash(1)
	trying := h.codeCache.tuning()
	hash(8 * len(stream.Counts)) // the longest trial
	if !trying || h.codeCache.tuning() {
		t.Errorf("trying at first: %t, and in the end: %t", trying, h.codeCache.tuning())
	}
}

func TestHasherRefusesTheInterpreterAndGeneratedDatasets(t *testing.T) {
	for name, path := range map[string]Path{"sha256d": Interpreter, "ethash": Fastest} {
		if _, err := NewHasher(devicetest.Chain(t, name), path); err == nil {
			t.Errorf("%s got a hasher", name)
		}
	}
}

// These are too slow for the interpreter's tests to take more than one row. Here each program takes seconds.
func TestHasherGivesTheSlowKnownAnswers(t *testing.T) {
	paths, quick := []Path{Fastest}, []string{"cryptolight-v1", "argon2d250", "yescrypt", "yespowertide"}
	if *exhaustive {
		paths = Paths()
	}
	for _, a := range algo.All() {
		if !a.Usual().Info().Slow || !*exhaustive && !slices.Contains(quick, a.Name) {
			continue
		}
		for _, p := range a.KnownPrograms() {
			c, isChain := p.(*chain.Chain)
			if !isChain {
				continue
			}
			var headers [][]byte
			var want [][32]byte
			for _, row := range algo.AnswersOf(c).Hashes {
				headers, want = append(headers, row.Header.Bytes), append(want, row.Hash)
			}
			for _, path := range paths {
				t.Run(c.Name+"/"+path.String(), func(t *testing.T) {
					if got, err := newHasher(t, c, path).Hash(nil, headers...); err != nil || len(want) == 0 || !slices.Equal(got, want) {
						t.Errorf("%d headers gave wrong hashes, or the error %v", len(headers), err)
					}
				})
			}
		}
	}
}
