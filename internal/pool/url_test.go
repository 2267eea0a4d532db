package pool

import (
	"strings"
	"testing"
)

var goodURLs = map[string][3]string{
	"stratum+tcp://pool.example:3333":             {"stratum+tcp://pool.example:3333"},
	"STRATUM+SSL://[::1]:1/#xnsub":                {"stratum+ssl://[::1]:1"},
	"stratum+tcps://me@pool.example:3333#xnsub":   {"stratum+tcps://pool.example:3333", "me"},
	"stratum+tcp://a@b:p:/%4@w@pool.example:3333": {"stratum+tcp://pool.example:3333", "a@b", "p:/%4@w"},
	"u:p://q@127.0.0.1:9376":                      {"http://127.0.0.1:9376", "u", "p://q"},
	"u:1/?a=b@127.0.0.1:9376":                     {"http://127.0.0.1:9376", "u", "1/?a=b"},
	"stratum2+tcp://pool.example:3333":            {"stratum+tcp://pool.example:3333"},
	"EthProxy+SSL://pool.example:3333":            {"stratum+ssl://pool.example:3333"},
	"ssl://me@pool.example:3333":                  {"stratum+ssl://pool.example:3333", "me"},
	"https://[::1]/wallet/a":                      {"https://[::1]/wallet/a"},
}

func TestSplitURL(t *testing.T) {
	for text, want := range goodURLs {
		if url, user, password, err := SplitURL(text); [3]string{url, user, password} != want || err != nil {
			t.Errorf("%s: got %q, %q, %q, %v", text, url, user, password, err)
		}
	}
}

func TestANodesPathAndQueryAreNotShown(t *testing.T) {
	for text, want := range map[string]string{
		"https://node.example/v1/s3cret":         "https://node.example/****",
		"http://node.example:8332?apikey=s3cret": "http://node.example:8332/****",
		"http://node.example:8332/#s3cret":       "http://node.example:8332/****",
		"http://node.example:8332/":              "http://node.example:8332/",
	} {
		if l, err := parseURL(text); l.url != want || l.endpoint != text || err != nil {
			t.Errorf("%s is shown as %q and called as %q: %v", text, l.url, l.endpoint, err)
		}
	}
}

func TestABadURLIsExplainedButNotQuoted(t *testing.T) {
	for url, want := range map[string]string{
		"stratum3+tcp://me:s3cret@pool.example:3333": "must begin with stratum+tcp://",
		"stratum+tcp://me:s3cret@pool.example":       "needs a host and a port",
		"stratum+tcp://me:s3cret@:3333":              "needs a host and a port",
		"stratum+tcp://me:s3cret":                    "from 1 to 65535",
		"https://node.example/?apikey=ab@s3cret":     "written %40",
		"-ps3cret":                                   "URL is missing",
		"me:s3cret":                                  "from 1 to 65535",
		"stratum+tcp://me:s3cret@pool.example:65536": "from 1 to 65535",
		"stratum+tcp://me:s3cret@pool\r\n.example:1": "a control character",
	} {
		if _, _, _, err := SplitURL(url); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func FuzzSplitURL(f *testing.F) {
	for url := range goodURLs {
		f.Add(url)
	}
	f.Fuzz(func(t *testing.T, text string) {
		url, _, _, err := SplitURL(text)
		if err != nil {
			return
		}
		if again, user, password, err := SplitURL(url); again != url || user+password != "" || err != nil {
			t.Errorf("%q splits again into %q, %q, %q, %v", url, again, user, password, err)
		}
	})
}
