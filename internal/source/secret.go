package source

import (
	"encoding/json"
	"fmt"
	"strings"

	"adit/internal/report"
)

const (
	// Mask stands for a password.
	Mask = "****"

	// A shorter password, such as the customary "x", is no secret, and masking it would garble the pool's text.
	minSecret = 3

	maxQuote = 300
)

// A Secret is a password, which a pool or a node may echo.
type Secret string

// Redact makes a peer's text fit for a log: printable, and without the password.
func (s Secret) Redact(text string) string {
	text = report.Printable(text)
	password := report.Printable(string(s))
	if len(password) < minSecret {
		return text
	}
	forms := []string{password}
	for _, escapeHTML := range []bool{false, true} {
		var escaped strings.Builder
		encoder := json.NewEncoder(&escaped)
		encoder.SetEscapeHTML(escapeHTML)
		_ = encoder.Encode(s) // a string always encodes
		forms = append(forms, escaped.String()[1:escaped.Len()-len("\"\n")])
	}
	for _, form := range forms {
		text = strings.ReplaceAll(text, form, Mask)
	}
	return text
}

// Quote is Redact, cut to a readable length.
func (s Secret) Quote(text string) string {
	return fmt.Sprintf("%.*s", maxQuote, s.Redact(text))
}
