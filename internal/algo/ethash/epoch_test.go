package ethash

import (
	"strings"
	"testing"

	"adit/internal/algo/vectors"
	"adit/internal/work"
)

// A pool may name an epoch by a height, by its seed, or by both.
func TestKnownEpochs(t *testing.T) {
	for _, c := range []*Coin{Ethash, Etchash, KawPoW, FiroPoW, MeowPoW, EvrProgPoW, ProgPoWZ} {
		rows, blocks := vectors.Epochs(c.name), c.epochBlocks
		if len(rows) == 0 {
			t.Errorf("%s has no known epochs", c.name)
		}
		if c == Etchash {
			blocks = 60_000 // all its rows are under ECIP-1099
		}
		for _, row := range rows {
			first := uint64(row.Number) * blocks
			for _, h := range []work.Header{{Height: first}, {Height: first + blocks - 1}, {Seed: &row.Seed}, {Height: first, Seed: &row.Seed}} {
				e, err := c.epochOf(h)
				if s := c.shapeOf(e); err != nil || s.seed != row.Seed || s.cacheItems != row.CacheItems || s.items != row.DatasetItems {
					t.Errorf("%s epoch %d, from %+v: got %+v, %v", c.name, row.Number, h, s, err)
				}
			}
		}
	}
}

func TestEpochsAtTheForks(t *testing.T) {
	for _, c := range []struct {
		*Coin
		height uint64
		seed   int // that the pool names, if not 0
		want   epoch
	}{
		{Etchash, 11_699_999, 0, epoch{389, 389}},
		{Etchash, 11_699_999, 389, epoch{389, 389}},
		{Etchash, 11_700_000, 0, epoch{390, 195}},
		{Etchash, 11_730_000, 0, epoch{390, 195}},
		{FiroPoW, 1_205_099, 0, epoch{926, 926}},
		{FiroPoW, 1_205_100, 0, epoch{650, 650}},
		{FiroPoW, 9_000_000, 0, epoch{650, 650}},
		{FiroPoW, 200_000, 100, epoch{100, 100}}, // a test network, which stopped growing sooner
	} {
		h := work.Header{Height: c.height}
		if c.seed > 0 {
			h.Seed = &seeds()[c.seed]
		}
		if got, err := c.epochOf(h); got != c.want || err != nil {
			t.Errorf("%s at %d: got %v, %v; want %v", c.name, c.height, got, err, c.want)
		}
	}
}

func TestAbsurdJobsAreRefused(t *testing.T) {
	for want, h := range map[string]work.Header{
		"no kawpow chain has a block": {Height: 1 << 40},
		"32 GiB is the limit":         {Height: 1 << 31},
		"is of no kawpow epoch":       {Height: 1, Seed: &[32]byte{1}},
		"epoch 8191 has a dataset":    {Seed: &seeds()[maxSeeds-1]},
	} {
		h.Bytes = make([]byte, 40)
		if _, err := KawPoW.Program(h); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
