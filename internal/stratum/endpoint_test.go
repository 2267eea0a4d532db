package stratum

import (
	"strings"
	"testing"
)

func TestParseURL(t *testing.T) {
	for url, want := range map[string]Endpoint{
		"stratum+tcp://pool.example:3333":             {Address: "pool.example:3333"},
		"STRATUM+TCP://[::1]:1/#xnsub":                {Address: "[::1]:1"},
		"stratum+tcp://me@pool.example:3333":          {Address: "pool.example:3333", User: "me"},
		"stratum+tcp://a@b:p:/%4@w@pool.example:3333": {Address: "pool.example:3333", User: "a@b", Password: "p:/%4@w"},
	} {
		if got, err := ParseURL(url); got != want || err != nil {
			t.Errorf("%s: got %#v, %v", url, got, err)
		}
	}
}

func TestABadURLIsExplainedButNotQuoted(t *testing.T) {
	for url, want := range map[string]string{
		"me:s3cret@pool.example:3333":                "must begin with stratum+tcp://",
		"stratum+ssl://me:s3cret@pool.example:3333":  "TLS",
		"stratum+tcp://me:s3cret@pool.example":       "needs a host and a port",
		"stratum+tcp://me:s3cret@:3333":              "needs a host and a port",
		"stratum+tcp://me:s3cret":                    "from 1 to 65535",
		"stratum+tcp://me:s3cret@pool.example:65536": "from 1 to 65535",
	} {
		if _, err := ParseURL(url); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}
