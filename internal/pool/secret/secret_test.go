package secret

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"
)

func TestASecretIsHiddenInEverySpelling(t *testing.T) {
	const secret Secret = `Tr0ub/4 "d<ör😀`
	for _, spelling := range []string{
		string(secret),
		`TR0UB/4 "D<öR😀`,
		`Tr0ub\/4 \"d\u003c\u00f6r\ud83d\ude00`,
		`\u0054\u0072\u0030ub\u002F4\u0020\u0022d<\u00F6r\uD83D\uDE00`,
		`Tr0ub\\\/4 \\\"d<\\u00f6r\\ud83d\\ude00`,
		`Tr0ub/4 "d<\xc3\xb6r\xf0\x9f\x98\x80`,
		`Tr0ub/4 \"d<\u00c3\u00b6r\u00f0\u009f\u0098\u0080`,
		`Tr0ub%2F4+%22d%3c%C3%B6r%F0%9F%98%80`,
		`Tr0ub%252F4%2520%2522d%253C%25C3%25B6r%25F0%259F%2598%2580`,
		`Tr0ub&#x2F;4 &quot;d&lt;&ouml;r&#128512;`,
		fmt.Sprintf("%x", secret),
		fmt.Sprintf("%X", secret),
		base64.StdEncoding.EncodeToString([]byte(secret)),
		base64.URLEncoding.EncodeToString([]byte(secret)),
	} {
		if got := secret.Redact("bad (" + spelling + ")!"); got != "bad (****)!" {
			t.Errorf("%s: %s", spelling, got)
		}
	}
}

func TestASecretIsHiddenInABasicHeaderOfAnyUser(t *testing.T) {
	for header, want := range map[string]string{ // for the users ab, abc and abcd
		"YWI6aHVudGVyMg==": "YWI6****", "YWJjOmh1bnRlcjI=": "YWJjOm****I=", "YWJjZDpodW50ZXIy": "YWJjZDp****",
	} {
		if got := Secret("hunter2").Redact(header); got != want {
			t.Errorf("%s: %s", header, got)
		}
	}
	if got := OfLogin("rpcuser", "x").Redact("Basic cnBjdXNlcjp4"); got != "Basic ****" {
		t.Error(got)
	}
}

func TestASecretThatIsCutShortIsHidden(t *testing.T) {
	const secret Secret = "correct/horse-battery"
	for text, want := range map[string]string{
		"bad: correct/ho":                   "bad: ****",
		"bad: corr... (cut)":                "bad: ****... (cut)",
		`{"error":"bad: correct\/h"}`:       `{"error":"bad: ****"}`,
		"bad: correct%2":                    "bad: ****%2",
		"correct/horse-bat is wrong":        "**** is wrong",
		"the correct nonce is not this one": "the correct nonce is not this one",
	} {
		if got := secret.Redact(text); got != want {
			t.Errorf("%s: %s", text, got)
		}
	}
	for before := maxQuote - len(secret); before <= maxQuote; before++ {
		if got := secret.Quote(strings.Repeat(".", before) + string(secret)); strings.Trim(got, ".*") != "" || len(got) > maxQuote {
			t.Errorf("after %d characters: %s", before, got)
		}
	}
}

func TestRandomSecretsAreHiddenUnderNestedEscapings(t *testing.T) {
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	escapers := []func(string) string{
		url.QueryEscape, url.PathEscape, html.EscapeString,
		func(s string) string { return inner(strconv.QuoteToASCII(s)) },
		func(s string) string { quoted, _ := json.Marshal(s); return inner(string(quoted)) },
	}
	alphabet, random := []rune(`abcXYZ0149 "'\/%&;#+=<>é€😀`), rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		secret := make([]rune, 3+random.IntN(12))
		for i := range secret {
			secret[i] = alphabet[random.IntN(len(alphabet))]
		}
		text := string(secret)
		for range random.IntN(maxEscapeDepth + 1) {
			text = escapers[random.IntN(len(escapers))](text)
		}
		if got := Secret(secret).Redact("(" + text + ")"); got != "(****)" && got != "(****" {
			t.Fatalf("%s as %s: %s", string(secret), text, got)
		}
	}
}

func TestOtherTextIsLeftAlone(t *testing.T) {
	const text = `{"error":[23,"low difficulty share of 0.5 \u0078 100%25 &amp;"]}`
	for _, secret := range []Secret{"", "x", "d=8", "c=BTC,difficulty=8", "low-key"} {
		if got := secret.Redact(text); got != text {
			t.Errorf("%s: %s", secret, got)
		}
	}
}

func TestTheTokensOfAURL(t *testing.T) {
	u, _ := url.Parse("https://me:p%40ss@node.example/wallet/0a1b2c?apikey=k%2Fey&bare-token")
	err := OfURL(u).Hide(fmt.Errorf("p@ss, 0a1b2c, k/ey, k%%2Fey and bare-token open no wallet on node.example: %w", io.EOF))
	if err.Error() != "****, ****, ****, **** and **** open no wallet on node.example: EOF" || !errors.Is(err, io.EOF) {
		t.Error(err)
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("s3cret", `\u0073\ud83d%33&#99;ret\`)
	f.Fuzz(func(t *testing.T, secret, text string) {
		got := Secret(secret).Redact(text + secret + text)
		if len(secret) >= minSecret && !strings.Contains(secret, "*") && strings.Contains(got, secret) {
			t.Errorf("%q is left in %q", secret, got)
		}
	})
}
