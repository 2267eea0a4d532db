// Package secret keeps passwords and tokens out of text that comes from a pool, a node or a proxy.
package secret

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"adit/internal/report"
)

const (
	// Mask stands for a password.
	Mask = "****"

	// A shorter password, such as the customary "x", is no secret, and masking it would garble the pool's text.
	minSecret = 3

	// A shorter part of a URL's path is a word such as "wallet", unless it has a digit.
	minPathToken = 8

	maxQuote = 300

	// maxSearch bounds the work of quoting from a long text.
	maxSearch = 64 << 10
)

// A Secret is a password or a token, which a pool or a node may echo.
type Secret string

// Redact makes a peer's text fit for a log: printable, and without the secret in any of its spellings.
func (s Secret) Redact(text string) string { return Secrets{s}.Redact(text) }

// Quote is Redact, cut to a readable length.
func (s Secret) Quote(text string) string { return Secrets{s}.Quote(text) }

// Secrets are all that one peer is told in confidence.
type Secrets []Secret

// OfLogin are those of HTTP's Basic scheme. A user without a password is a token.
func OfLogin(user string, password Secret) Secrets {
	if password == "" {
		return Secrets{Secret(user)}
	}
	return Secrets{password, Secret(user) + ":" + password}
}

// OfURL are a URL's login, and whatever may be a token in its path and its query.
func OfURL(u *url.URL) Secrets {
	password, _ := u.User.Password()
	secrets := append(OfLogin(u.User.Username(), Secret(password)), Secret(u.Path), Secret(u.RawQuery))
	for part := range strings.SplitSeq(u.Path, "/") {
		if len(part) >= minPathToken || strings.ContainsAny(part, "0123456789") {
			secrets = append(secrets, Secret(part))
		}
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		value := pair[strings.IndexByte(pair, '=')+1:]
		decoded, _ := url.QueryUnescape(value)
		secrets = append(secrets, Secret(value), Secret(decoded))
	}
	return secrets
}

// Redact is as for one secret.
func (s Secrets) Redact(text string) string {
	text = report.Printable(text)
	var wanted []string
	for _, secret := range s {
		if len(secret) >= minSecret {
			wanted = append(wanted, encodings(string(secret))...)
		}
	}
	if wanted == nil {
		return text
	}
	slices.Sort(wanted)
	hidden := make([]bool, len(text))
	search(text, slices.Compact(wanted), maxEscapeDepth, func(from, to int) {
		for i := from; i < to; i++ {
			hidden[i] = true
		}
	})

	var out strings.Builder
	for i := range len(text) {
		switch {
		case !hidden[i]:
			out.WriteByte(text[i])
		case i == 0 || !hidden[i-1]:
			out.WriteString(Mask)
		}
	}
	return out.String()
}

// Quote is Redact, cut to a readable length.
func (s Secrets) Quote(text string) string { return s.Excerpt(text, maxQuote) }

// Excerpt is Redact, cut to so many characters.
func (s Secrets) Excerpt(text string, length int) string {
	return fmt.Sprintf("%.*s", length, s.Redact(text[:min(len(text), maxSearch)]))
}

// Hide quotes an error that may hold a peer's text. errors.Is and errors.As still see the original.
func (s Secrets) Hide(err error) error { return hiddenError{s.Quote(err.Error()), err} }

type hiddenError struct {
	text  string
	cause error
}

func (e hiddenError) Error() string { return e.text }
func (e hiddenError) Unwrap() error { return e.cause }
