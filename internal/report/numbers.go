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
func Difficulty(d float64) string { return decimal(d) }

func decimal(d float64) string {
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

// Duration formats seconds in their two largest units.
func Duration(seconds float64) string {
	const day, year = 86400, 365.25 * 86400
	switch s := int64(min(seconds, year)); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm %02ds", s/60, s%60)
	case s < day:
		return fmt.Sprintf("%dh %02dm", s/3600, s/60%60)
	case s < year:
		return fmt.Sprintf("%dd %02dh", s/day, s/3600%24)
	case seconds < 100*year:
		return fmt.Sprintf("%.1f years", seconds/year)
	}
	return fmt.Sprintf("%.0f years", seconds/year)
}

// Energy formats kilowatt-hours, and their cost unless that is 0.
func Energy(kWh, cost float64) string {
	if cost == 0 {
		return decimal(kWh) + " kWh"
	}
	return decimal(kWh) + " kWh, costing " + decimal(cost)
}
