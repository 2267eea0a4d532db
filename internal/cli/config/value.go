package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A value is an option's text, with a way to remark on it.
type value struct {
	text string
	note func(string)
}

var leadingNumber = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)

// split reads a number as C does, up to the first character that is no part of it. It is NaN if there is none.
func (v value) split() (number float64, rest string) {
	text := strings.TrimSpace(v.text)
	digits := leadingNumber.FindString(text)
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return math.NaN(), text
	}
	return number, strings.TrimSpace(text[len(digits):])
}

// number reads one within bounds. What follows it is dropped, with a remark unless it is one of the units.
func (v value) number(low, high float64, units ...string) (float64, error) {
	number, rest := v.split()
	if !(number >= low && number <= high) {
		return 0, fmt.Errorf("must be a number from %.10g to %.10g", low, high)
	}
	for _, unit := range units {
		if strings.EqualFold(rest, unit) {
			rest = ""
		}
	}
	if rest != "" {
		v.note(fmt.Sprintf("%s is read as %.10g", quote(v.text), number))
	}
	return number, nil
}

func (v value) whole(low, high float64, units ...string) (int, error) {
	number, err := v.number(low, high, units...)
	if number != math.Trunc(number) {
		v.note(fmt.Sprintf("%s is read as %d", quote(v.text), int(number)))
	}
	return int(number), err
}

func (v value) seconds(low, high float64) (time.Duration, error) {
	number, err := v.number(low, high, "s")
	return time.Duration(number * float64(time.Second)), err
}

// rate reads hashes a second, with K, M, G or T.
func (v value) rate() (float64, error) {
	_, rest := v.split()
	power := 0
	if rest != "" {
		power = 1 + strings.Index("KMGT", strings.ToUpper(rest[:1]))
	}
	if power == 0 {
		return v.number(0, huge, "H/s")
	}
	number, err := v.number(0, huge, rest)
	return number * math.Pow(1000, float64(power)), err
}

const (
	huge = 1e30

	// maxItems is far more than the cards of any rig.
	maxItems = 256
)

// list reads each comma-separated item. Commas at the end, which scripts leave behind, are dropped.
func list[T any](v value, read func(value) (T, error)) (items []T, err error) {
	text := strings.TrimRight(v.text, ", ")
	if strings.Count(text, ",") >= maxItems {
		return nil, fmt.Errorf("has more than %d items", maxItems)
	}
	if text == "" {
		return nil, nil
	}
	for text := range strings.SplitSeq(text, ",") {
		item, err := read(value{strings.TrimSpace(text), v.note})
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// mask reads a bit mask, decimal or 0x. -1 is ccminer's for none.
func (v value) mask() (uint64, error) {
	digits, base := strings.ToLower(strings.TrimSpace(v.text)), 10
	if digits == "-1" {
		return 0, nil
	}
	if hex, ok := strings.CutPrefix(digits, "0x"); ok {
		digits, base = hex, 16
	}
	mask, err := strconv.ParseUint(digits, base, 64)
	if err != nil {
		return 0, errors.New("must be a mask of up to 64 processors, such as 5 or 0xf0")
	}
	return mask, nil
}

func (v value) oneOf(words ...string) (string, error) {
	for _, word := range words {
		if strings.EqualFold(v.text, word) {
			return word, nil
		}
	}
	return "", fmt.Errorf("must be one of %s", strings.Join(words, ", "))
}
