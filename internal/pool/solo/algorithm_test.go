package solo

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/btcsuite/btcd/wire/v2"

	"adit/internal/algo/vectors"
	"adit/internal/compiler/scalar"
	"adit/internal/device/devicetest"
	"adit/internal/work"
)

// A kind is how a block of the chain is made.
type kind struct {
	algorithm string // empty for a block without work of its own
	version   int32
	bits      uint32
	flags     string
}

func (n *node) grow(g *gostNode, count int, kinds ...kind) {
	for _, k := range slices.Repeat(kinds, count) {
		header := wire.BlockHeader{Version: k.version, PrevBlock: g.best, Timestamp: time.Now(), Bits: k.bits}
		for k.algorithm != "" {
			header.Nonce++
			var data bytes.Buffer
			_ = header.Serialize(&data)
			if sum, _ := devicetest.Algorithm(n.t, k.algorithm).Hash(scalar.Native, work.Header{Bytes: data.Bytes()}); work.Bits(k.bits).MetBy(sum) {
				break
			}
		}
		g.connect(header.BlockHash(), header)
		g.chain[len(g.chain)-1].flags = k.flags
	}
}

func TestARealBlockShowsTheAlgorithm(t *testing.T) {
	for _, algorithm := range []string{"x11", "gostcoin"} {
		withNode(t, algorithm, func(n *node) {
			g := n.becomeGOSTcoin(0)
			var header wire.BlockHeader
			block := vectors.Blocks("gostcoin")[0]
			if err := header.Deserialize(bytes.NewReader(block.Header)); err != nil {
				t.Fatal(err)
			}
			g.connect(block.Hash, header)
			g.bits, n.client.CoinbaseAddress = header.Bits, gostAddress
			if algorithm == "x11" {
				n.expectRefusal("not mined with x11, by which 1 of 1 recent blocks miss their target; they fit -a gostcoin or gostd", true)
				return
			}
			n.start()
			n.job()
			if calls := n.count("getblock"); calls > 2 {
				t.Errorf("%d blocks were read, where the tip is proof", calls)
			}
		})
	}
}

func TestOnlyAChainOfAnotherAlgorithmIsRefused(t *testing.T) {
	const merged, otherAlgorithm, regtest = 0x620102, 0x202, 0x207fffff
	ours, theirs := kind{"sha256d", 2, gostBits, ""}, kind{"blake2s", 2, gostBits, ""}
	for name, c := range map[string]struct {
		kinds   []kind
		count   int
		refusal string
	}{
		"only a genesis block":    {},
		"our own":                 {[]kind{ours}, 30, ""},
		"our own on regtest":      {[]kind{{"sha256d", 2, regtest, ""}}, 30, ""},
		"merged mining":           {[]kind{{"blake2s", merged, gostBits, ""}}, 30, ""},
		"stake":                   {[]kind{{"", 2, gostBits, ""}}, 30, ""},
		"stake with a nonce":      {[]kind{{"blake2s", 2, gostBits, "proof-of-stake"}}, 30, ""},
		"several algorithms":      {[]kind{ours, {"blake2s", otherAlgorithm, gostBits, ""}}, 30, ""},
		"nobody mines ours yet":   {[]kind{{"blake2s", otherAlgorithm, gostBits, ""}}, 30, ""},
		"several, without a mark": {[]kind{ours, theirs}, 30, ""},
		"a fork to ours":          {slices.Concat(slices.Repeat([]kind{theirs}, 20), []kind{ours, ours, ours, ours}), 1, ""},
		"too few to tell":         {[]kind{theirs}, 2, ""},
		"another":                 {[]kind{theirs}, 30, "they fit -a blake2s"},
		"another on regtest":      {[]kind{{"blake2s", 2, regtest, ""}}, 40, "they fit -a blake2s"},
		"another between stakes":  {[]kind{theirs, {"", 2, gostBits, ""}}, 20, "they fit -a blake2s"},
		"the node gives another":  {[]kind{theirs, {"sha256d", otherAlgorithm, gostBits, ""}}, 20, "they fit -a blake2s"},
		"one that adit lacks":     {[]kind{{"scrypt:1", 2, gostBits, ""}}, 8, "miss their target; check -a"},
	} {
		t.Run(name, func(t *testing.T) {
			withNode(t, "sha256d", func(n *node) {
				g := n.becomeGOSTcoin(0)
				n.grow(g, c.count, c.kinds...)
				if c.refusal != "" {
					n.expectRefusal(c.refusal, true)
				} else {
					n.start()
					n.job()
				}
			})
		})
	}
}

func TestHeadersAreReadWhereTheNodeHasThem(t *testing.T) {
	withNode(t, "sha256d", func(n *node) {
		g := n.becomeGOSTcoin(0)
		n.grow(g, 10, kind{"blake2s", 2, gostBits, ""})
		n.methods["getblockheader"] = g.getBlock
		n.methods["getblock"] = func([]json.RawMessage) (any, *rpcError) { t.Error("a whole block was read"); return nil, nil }
		n.expectRefusal("not mined with sha256d", true)
	})
}
