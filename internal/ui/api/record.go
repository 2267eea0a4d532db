package api

import (
	"strconv"
	"strings"

	"adit/internal/report"
)

// record joins fields, each "KEY=value".
func record(fields ...string) string { return strings.Join(fields, ";") + "|" }

// The format has no escapes, so a pool's job id or a card's name could otherwise forge a field.
var separators = strings.NewReplacer(";", "_", "|", "_", "=", "_")

func text(key, value string) string {
	return key + "=" + separators.Replace(report.Printable(value))
}

func whole[T int | int64 | uint32 | uint64 | float64](key string, value T) string {
	return key + "=" + strconv.FormatInt(int64(value), 10)
}

func decimal(key string, value float64, places int) string {
	return key + "=" + strconv.FormatFloat(value, 'f', places, 64)
}

// kiloRate has ccminer's two decimals, and more for a rate that needs them for three digits. Its readers parse a float.
func kiloRate(perSecond float64) string {
	places := 2
	for scaled := perSecond; scaled > 0 && scaled < 1000 && places < 9; scaled *= 10 {
		places++
	}
	return decimal("KHS", perSecond/1000, places)
}

// sensor writes 0 for one that is missing.
func sensor(key string, value *int) string {
	if value == nil {
		return whole(key, 0)
	}
	return whole(key, *value)
}
