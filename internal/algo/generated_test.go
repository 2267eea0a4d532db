package algo_test

import (
	"bytes"
	"flag"
	"testing"
	"time"

	"adit/internal/algo"
	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/algo/vectors"
	"adit/internal/compiler/scalar"
	"adit/internal/work"
)

var allEpochs = flag.Bool("all-epochs", false, "check every known answer of the dataset algorithms, whose caches take minutes")

func TestKnownHashesOfGeneratedDatasets(t *testing.T) {
	forEach(t, func(t *testing.T, a *algo.Algorithm) {
		if _, ok := a.Family.(family.Generated); !ok {
			return
		}
		t.Parallel()
		rows := vectors.DatasetPows(a.Name)
		if len(rows) == 0 {
			t.Fatal("no known answers")
		}
		for _, row := range rows {
			h := work.Header{Bytes: row.Header, Height: row.Height}
			p, err := a.Program(h)
			if err != nil {
				t.Fatal(err)
			}
			// Each coin's rules for today's sizes are in the epochs' own test.
			if d := p.(*chain.Chain).DatasetFor(h); !*allEpochs && row.Height > 29_999 && d.Recipe.EntryWords > 8 {
				continue
			}
			if hash, mix, err := p.Verify(scalar.Native, h); err != nil || hash != row.Hash || !bytes.Equal(mix, row.Mix) {
				t.Errorf("height %d: got %x %x, %v; want %x %x", row.Height, hash, mix, err, row.Hash, row.Mix)
			}
		}
	})
}

// What it costs to check one share, and to make today's cache.
func BenchmarkLightHash(b *testing.B) {
	for _, a := range algo.All() {
		if _, ok := a.Family.(family.Generated); ok {
			b.Run(a.Name, func(b *testing.B) {
				h, began := a.Sample(), time.Now()
				a.Usual().(*chain.Chain).DatasetFor(h).Light()
				cache := time.Since(began)
				a.Usual().(*chain.Chain).Prepare(scalar.Native)
				compile := time.Since(began) - cache
				for nonce := uint32(0); b.Loop(); nonce++ {
					if _, err := a.Hash(scalar.Native, a.Usual().Info().Complete(h, work.Candidate{Nonce: nonce})); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(cache.Seconds(), "s/cache")
				b.ReportMetric(compile.Seconds(), "s/compile")
			})
		}
	}
}
