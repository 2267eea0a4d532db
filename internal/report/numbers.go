package report

import (
	"fmt"
	"strings"
)

// Rate formats hashes a second as ccminer does: the unit changes only at ten thousand.
func Rate(hashesPerSecond float64) string {
	prefixes := []string{"", "k", "M", "G", "T"}
	for hashesPerSecond >= 1e4 && len(prefixes) > 1 {
		hashesPerSecond /= 1000
		prefixes = prefixes[1:]
	}
	return fmt.Sprintf("%.2f %sH/s", hashesPerSecond, prefixes[0])
}

// Difficulty formats a difficulty with ccminer's three decimals, or with more where those would show only zeros.
func Difficulty(d float64) string {
	decimals := 3
	for scaled := d; scaled > 0 && scaled < 0.001; scaled *= 1000 {
		decimals += 3
	}
	return fmt.Sprintf("%.*f", decimals, d)
}

// Count writes "1 thing" or "2 things".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprintf("%d %s", n, thing)
}

// Efficiency formats hashes a joule, in the units of Rate.
func Efficiency(hashesPerJoule float64) string {
	return strings.TrimSuffix(Rate(hashesPerJoule), "s") + "J"
}
