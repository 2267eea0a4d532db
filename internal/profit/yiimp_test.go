package profit

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

func recorded(t testing.TB, name string) string {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-4*want }

func TestARealReply(t *testing.T) {
	page, err := ReadPage(strings.NewReader(recorded(t, "zpool.json")))
	if err != nil || len(page.Quotes) != 4 || page.Unknown != 1 || page.Faults != nil {
		t.Fatalf("got %+v, %v", page, err)
	}
	// BTC a day for 1 GH/s. The page prices allium by the MH/s and blake2s by the GH/s, and what was paid in mBTC.
	for i, want := range []struct {
		name                  string
		port                  int
		estimate, paid, price float64
	}{
		{"allium", 6433, 0.0203, 0.018343, 0.0203},
		{"bitcore", 3556, 0.0052, 0.0055217, 0.0052},
		{"blake2s", 5766, 3.71e-6, 4.0479e-6, 3.5834e-6}, // the day's estimates were 14% too high
		{"blakecoin", 5743, 3.4e-7, 0, 0},
	} {
		q := page.Quotes[i]
		if q.Algorithm.Name != want.name || q.Port != want.port || !near(1e9*q.Estimate, want.estimate) || !near(1e9*q.Paid, want.paid) || !near(1e9*q.Price(), want.price) {
			t.Errorf("got %+v at %g, want %+v", q, q.Price(), want)
		}
	}
}

func entryOf(name, fields string) string {
	return fmt.Sprintf(`%q: {"port": 3333, "fees": 1, "mbtc_mh_factor": 1, "estimate_current": "0.001", "actual_last24h": "1.0"%s}`, name, fields)
}

func TestBadEntriesAreLeftOut(t *testing.T) {
	entries := []string{entryOf("gr", `, "estimate_last24h": ""`), entryOf("x16R", `, "estimate_last24h": null, "port": "3334"`)}
	faulty := map[string]string{
		"x11": `, "port": 0`, "x12": `, "port": 65536`, "x13": `, "port": 80.5`, "x14": `, "estimate_current": "NaN"`, "x15": `, "estimate_current": -1`,
		"x17": `, "actual_last24h": "Inf"`, "quark": `, "fees": 101`, "qubit": `, "mbtc_mh_factor": 1e-300`, "skein": `, "port": {}`,
	}
	for name, fields := range faulty {
		entries = append(entries, entryOf(name, fields))
	}
	// Lookup takes each of these, but no host's name may have them.
	strange := []string{"scrypt:22", "x/11", "x 11", "-x11", "x11/", "x11.evil.example", "randomx", ""}
	for _, name := range strange {
		entries = append(entries, entryOf(name, ""))
	}
	page, err := ReadPage(strings.NewReader("{" + strings.Join(entries, ",") + "}"))
	if err != nil || len(page.Quotes) != 2 || len(page.Faults) != len(faulty) || page.Unknown != len(strange) {
		t.Fatalf("got %+v, %v", page, err)
	}
	if gr, x16r := page.Quotes[0], page.Quotes[1]; gr.Name != "gr" || gr.Algorithm.Name != "ghostrider" || x16r.Name != "x16R" || x16r.Port != 3334 {
		t.Errorf("got %+v", page.Quotes)
	}
}

func TestBadRepliesAreRefused(t *testing.T) {
	unknown := func(n int) string {
		var entries []string
		for i := range n {
			entries = append(entries, entryOf(fmt.Sprint("coin", i), ""))
		}
		return "{" + strings.Join(entries, ",") + "}"
	}
	for _, c := range []struct {
		reply io.Reader
		want  string
	}{
		{rand.NewChaCha8([32]byte{}), "over 1 MiB"}, // it never ends
		{strings.NewReader("\n"), "empty"},
		{strings.NewReader("[]"), "not the JSON object"},
		{strings.NewReader("<html>\x1b[2J"), "not the JSON object"},
		{strings.NewReader(recorded(t, "zpool.json")[:700]), "not the JSON object"},
		{strings.NewReader(strings.Repeat(`{"x11":`, 100_000)), "not the JSON object"},
		{strings.NewReader("null"), "names no algorithm"},
		{strings.NewReader(unknown(maxEntries)), "names no algorithm"},
		{strings.NewReader(unknown(maxEntries + 1)), "over 1000 entries"},
		{strings.NewReader(recorded(t, "hashpower.json")), "neoscrypt has no mbtc_mh_factor"},
	} {
		if page, err := ReadPage(c.reply); err == nil || !strings.Contains(err.Error(), c.want) || page.Quotes != nil {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func FuzzReadPage(f *testing.F) {
	f.Add(recorded(f, "zpool.json"))
	f.Add("{" + entryOf("x11", "") + "}")
	f.Fuzz(func(t *testing.T, reply string) {
		page, _ := ReadPage(strings.NewReader(reply))
		for _, q := range page.Quotes {
			if price := q.Price(); !(price >= 0 && price <= q.Estimate) || math.IsInf(price, 0) || q.Port < 1 || q.Port > 65535 || strings.ContainsAny(q.Name, ".:/@") {
				t.Errorf("got %+v at %g", q, price)
			}
		}
	})
}
