package secret

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"regexp"
	"strconv"
	"strings"

	"adit/internal/report"
)

const (
	// maxEscapeDepth allows for a URL in a page in a JSON string.
	maxEscapeDepth = 3

	// Shorter hex or base64 would turn up by chance.
	minEncoded = 6

	// A peer may cut its echo short. The start of a secret is hidden from minCut bytes on where a text or a quotation
	// ends, and from minStart bytes on anywhere.
	minCut   = 4
	minStart = 12
)

// encodings lists the folded spellings of a secret that are not a matter of escaping its characters one by one.
func encodings(secret string) (spellings []string) {
	add := func(spelling string, least int) {
		if len(spelling) >= least {
			spellings = append(spellings, fold(spelling))
		}
	}
	var latin1 []rune // as a peer reads it that does not know UTF-8
	for _, b := range []byte(secret) {
		latin1 = append(latin1, rune(b))
	}
	for _, plain := range []string{secret, string([]rune(secret)), string(latin1)} {
		add(plain, minSecret)
		add(report.Printable(plain), minSecret)
	}
	add(hex.EncodeToString([]byte(secret)), minEncoded)

	// Base64 depends on where in a group of three bytes the secret begins. Digits that it shares are left out.
	add(base64.StdEncoding.EncodeToString([]byte(secret)), minEncoded)
	for before := range 3 {
		digits := base64.StdEncoding.EncodeToString(append(make([]byte, before), secret...))
		add(digits[(8*before+5)/6:8*(before+len(secret))/6], minEncoded)
	}
	return spellings
}

// fold evens out case, the two alphabets of base64, and a form's + for a space. Every byte keeps its place.
func fold(text string) string {
	folded := []byte(text)
	for i, b := range folded {
		switch {
		case 'A' <= b && b <= 'Z':
			folded[i] += 'a' - 'A'
		case b == '+' || b == '-':
			folded[i] = ' '
		case b == '_':
			folded[i] = '/'
		}
	}
	return string(folded)
}

// An escaping is a way to spell single characters.
type escaping struct {
	pattern *regexp.Regexp
	decode  func(escape string) string
}

var escapings = []escaping{
	{regexp.MustCompile(`\\(?:u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|x[[:xdigit:]]{2}|.)`), unbackslash},
	{regexp.MustCompile(`%[[:xdigit:]]{2}`), func(escape string) string { return unbackslash(`\x` + escape[1:]) }},
	{regexp.MustCompile(`&#?\w+;`), html.UnescapeString},
}

// unbackslash reads an escape of JSON, or of Go, C or Python.
func unbackslash(escape string) string {
	quoted := `"` + escape + `"`
	text, err := strconv.Unquote(quoted)
	if err != nil && json.Unmarshal([]byte(quoted), &text) != nil {
		return escape[1:]
	}
	return text
}

// undo decodes a text. places has the place in the text of each decoded byte, and of the end.
func (e escaping) undo(text string) (decoded string, places []int) {
	escapes := e.pattern.FindAllStringIndex(text, -1)
	if escapes == nil {
		return text, nil
	}
	var out []byte
	next := 0
	copyUpTo := func(end int) {
		for ; next < end; next++ {
			out, places = append(out, text[next]), append(places, next)
		}
	}
	for _, span := range escapes {
		copyUpTo(span[0])
		for _, b := range []byte(e.decode(text[span[0]:span[1]])) {
			out, places = append(out, b), append(places, span[0])
		}
		next = span[1]
	}
	copyUpTo(len(text))
	return string(out), append(places, len(text))
}

// cut matches what follows an echo that was cut short, perhaps in the middle of an escape.
var cut = regexp.MustCompile(`^(?:\\(?:[ux][[:xdigit:]]{0,3})?|%[[:xdigit:]]?|&#?\w{0,6})?(?:$|\.\.\.|…|["'])`)

// search calls found with each span of the text that spells one of the wanted, under up to depth escapings.
func search(text string, wanted []string, depth int, found func(from, to int)) {
	folded := fold(text)
	for _, spelling := range wanted {
		start := spelling[:min(len(spelling), minCut)]
		for from := 0; ; from++ {
			skip := strings.Index(folded[from:], start)
			if skip < 0 {
				break
			}
			from += skip
			n := len(start)
			for n < len(spelling) && from+n < len(folded) && folded[from+n] == spelling[n] {
				n++
			}
			if n == len(spelling) || n >= minStart || cut.MatchString(text[from+n:]) {
				found(from, from+n)
			}
		}
	}
	if depth == 0 {
		return
	}
	for _, e := range escapings {
		if decoded, places := e.undo(text); decoded != text {
			search(decoded, wanted, depth-1, func(from, to int) { found(places[from], places[to]) })
		}
	}
}
