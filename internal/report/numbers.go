package report

import (
	"fmt"
	"strings"
)

// Rate formats a rate in a unit such as "H" as ccminer does: the prefix changes only at ten thousand.
func Rate(perSecond float64, unit string) string {
	prefixes := []string{"", "k", "M", "G", "T"}
	for perSecond >= 1e4 && len(prefixes) > 1 {
		perSecond /= 1000
		prefixes = prefixes[1:]
	}
	return fmt.Sprintf("%.2f %s%s/s", perSecond, prefixes[0], unit)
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

// Efficiency is Rate for a joule.
func Efficiency(perJoule float64, unit string) string {
	return strings.TrimSuffix(Rate(perJoule, unit), "s") + "J"
}

// Bytes formats a size: "5.89 GiB".
func Bytes(n uint64) string {
	size, prefixes := float64(n)/1024, "KMG"
	for size >= 1024 && len(prefixes) > 1 {
		size, prefixes = size/1024, prefixes[1:]
	}
	return fmt.Sprintf("%.2f %ciB", size, prefixes[0])
}
