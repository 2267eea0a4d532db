package config

import (
	"cmp"
	"errors"
	"net/url"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// A setter parses an option's value and stores it.
type setter func(value) error

func field[T any](at *T, read func(value) (T, error)) setter {
	return func(v value) (err error) {
		*at, err = read(v)
		return err
	}
}

func fixed[T any](at *T, to T) setter {
	return field(at, func(value) (T, error) { return to, nil })
}

// noting also records that the option is given.
func noting(given *bool, set setter) setter {
	return func(v value) error {
		*given = true
		return set(v)
	}
}

func on(at *bool) setter { return fixed(at, true) }

func text(at *string) setter {
	return field(at, func(v value) (string, error) { return v.text, nil })
}

func oneOf(at *string, words ...string) setter {
	return field(at, func(v value) (string, error) { return v.oneOf(words...) })
}

func whole(at *int, low, high float64) setter {
	return field(at, func(v value) (int, error) { return v.whole(low, high) })
}

func number(at *float64, low, high float64, units ...string) setter {
	return field(at, func(v value) (float64, error) { return v.number(low, high, units...) })
}

func seconds(at *time.Duration, low, high float64) setter {
	return field(at, func(v value) (time.Duration, error) { return v.seconds(low, high) })
}

func items[T any](at *[]T, read func(value) (T, error)) setter {
	return field(at, func(v value) ([]T, error) { return list(v, read) })
}

func (s *Settings) setDifficultyFactor(v value) error {
	err := s.setDifficultyMultiplier(v)
	s.Connection.DifficultyScale = 1 / s.Connection.DifficultyScale
	return err
}

func (s *Settings) setDifficultyMultiplier(v value) (err error) {
	s.Connection.FixedFactor = true
	s.Connection.DifficultyScale, err = v.number(1e-12, 1e12)
	return err
}

func (s *Settings) setSyslog(v value) error {
	s.Log.SyslogTag = cmp.Or(v.text, s.Log.SyslogTag, "adit")
	return nil
}

// MaxSeconds is the longest time limit, some thirty years.
const MaxSeconds = 1e9

// readTimeLimit also takes -1, which is ccminer's for none.
func readTimeLimit(v value) (time.Duration, error) {
	limit, err := v.seconds(-1, MaxSeconds)
	return max(limit, 0), err
}

func readNonzero(v value) (bool, error) {
	n, err := v.whole(0, 1e9)
	return n != 0, err
}

func readTruth(v value) (bool, error) {
	truth, ok := parseTruth(v.text)
	if !ok {
		return false, errors.New("must be on or off")
	}
	return truth, nil
}

func parseTruth(text string) (truth, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "1", "yes", "on", "enabled":
		return true, true
	case "false", "0", "no", "off", "disabled", "hidden":
		return false, true
	}
	return false, false
}

func readPort(v value) (uint16, error) {
	port, err := strconv.ParseUint(v.text, 10, 16)
	if err != nil || port == 0 {
		return 0, errors.New("must be a number from 1 to 65535")
	}
	return uint16(port), nil
}

func readKibibytes(v value) (bytes int, err error) {
	kib, err := v.whole(16, 1024, "K", "KiB")
	return kib << 10, err
}

func readRateWindow(v value) (time.Duration, error) {
	const perSecond = 3 // so that ccminer's default of 30 samples is adit's 10 s
	samples, err := v.whole(1, 1e5)
	return max(time.Duration(samples)*time.Second/perSecond, time.Second), err
}

func readRateInterval(v value) (time.Duration, error) {
	interval, err := v.seconds(0, MaxSeconds)
	return max(interval, time.Second), err
}

func readName(v value) (string, error) { return strings.TrimSpace(v.text), nil }

// readWebURL's error quotes nothing, since the path of such a URL is often its secret.
func readWebURL(v value) (string, error) {
	text := strings.TrimSpace(v.text)
	u, err := url.Parse(text)
	if text != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "") {
		return "", errors.New("must be an http:// or https:// URL")
	}
	return text, nil
}

func readIntensity(v value) (float64, error) {
	if v.text == "" {
		return 0, nil
	}
	return v.number(0, 31)
}

func readClock(v value) (Tuning, error) {
	if v.text == "" {
		return Tuning{}, nil
	}
	mhz, err := v.whole(-1e4, 1e5, "MHz")
	return Tuning{Value: mhz, Relative: strings.ContainsAny(v.text[:1], "+-")}, err
}

// readPowerLimit takes a bare number as ccminer does: percent on Windows, and watts elsewhere.
func readPowerLimit(v value) (Tuning, error) {
	if v.text == "" {
		return Tuning{}, nil
	}
	n, err := v.whole(0, 1e4, "W", "%")
	_, unit := v.split()
	return Tuning{Value: n, Relative: unit == "%" || runtime.GOOS == "windows" && !strings.EqualFold(unit, "W")}, err
}
