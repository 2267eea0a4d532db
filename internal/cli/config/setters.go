package config

import (
	"runtime"
	"strings"
	"time"

	"adit/internal/algo"
	"adit/internal/device/nvidia/nvml"
	"adit/internal/pool"
	"adit/internal/rig/hardware"
)

// These make a row's setter from the field that it sets. S is Settings or pool.Config.

func field[S, T any](at func(*S) *T, read func(value) (T, error)) func(*S, value) error {
	return func(s *S, v value) (err error) {
		*at(s), err = read(v)
		return err
	}
}

func fixed[S, T any](at func(*S) *T, to T) func(*S, value) error {
	return field(at, func(value) (T, error) { return to, nil })
}

func on[S any](at func(*S) *bool) func(*S, value) error { return fixed(at, true) }

func text[S any](at func(*S) *string) func(*S, value) error {
	return field(at, func(v value) (string, error) { return v.text, nil })
}

func whole[S any](at func(*S) *int, low, high float64) func(*S, value) error {
	return field(at, func(v value) (int, error) { return v.whole(low, high) })
}

func number[S any](at func(*S) *float64, low, high float64, units ...string) func(*S, value) error {
	return field(at, func(v value) (float64, error) { return v.number(low, high, units...) })
}

func seconds[S any](at func(*S) *time.Duration, low, high float64) func(*S, value) error {
	return field(at, func(v value) (time.Duration, error) { return v.seconds(low, high) })
}

func action(a Action) func(*Settings, value) error {
	return fixed(func(s *Settings) *Action { return &s.Action }, a)
}

// These serve both an option for all pools and its twin for one.
var (
	setScanTime      = seconds(func(p *pool.Config) *time.Duration { return &p.ScanTime }, 1, 9999)
	setSharesLimit   = whole(func(p *pool.Config) *int { return &p.SharesLimit }, 0, 1e9)
	setMaxDifficulty = number(func(p *pool.Config) *float64 { return &p.MaxDifficulty }, 0, huge)
	setMaxRate       = field(func(p *pool.Config) *float64 { return &p.MaxRate }, value.rate)
)

// MaxSeconds is the longest time limit, some thirty years.
const MaxSeconds = 1e9

// setTimeLimit also takes -1, which is ccminer's for none.
func setTimeLimit(p *pool.Config, v value) error {
	limit, err := v.seconds(-1, MaxSeconds)
	p.TimeLimit = max(limit, 0)
	return err
}

func setPoolAlgorithm(p *pool.Config, v value) (err error) {
	p.Algorithm, err = algo.Lookup(strings.TrimSpace(v.text))
	return err
}

func setDisabled(p *pool.Config, v value) error {
	n, err := v.whole(0, 1e9)
	p.Disabled = n != 0
	return err
}

func setDifficultyFactor(s *Settings, v value) error {
	err := setDifficultyMultiplier(s, v)
	s.Connection.DifficultyScale = 1 / s.Connection.DifficultyScale
	return err
}

func setDifficultyMultiplier(s *Settings, v value) (err error) {
	s.Connection.FixedFactor = true
	s.Connection.DifficultyScale, err = v.number(1e-12, 1e12)
	return err
}

func setSharedMemory(s *Settings, v value) error {
	kib, err := v.whole(16, 1024, "K", "KiB")
	s.Devices.SharedBytes = kib << 10
	return err
}

func setSamples(s *Settings, v value) error {
	const perSecond = 3 // so that ccminer's default of 30 is adit's 10 s
	samples, err := v.whole(1, 1e5)
	s.Log.RateWindow = max(time.Duration(samples)*time.Second/perSecond, time.Second)
	return err
}

func setRateInterval(s *Settings, v value) error {
	interval, err := v.seconds(0, MaxSeconds)
	s.Log.RateInterval = max(interval, time.Second)
	return err
}

func setLogFormat(s *Settings, v value) error {
	format, err := v.oneOf("text", "json")
	s.Log.JSON = format == "json"
	return err
}

func setSyslog(s *Settings, v value) error {
	if v.text != "" {
		s.Log.SyslogTag = v.text
	} else if s.Log.SyslogTag == "" {
		s.Log.SyslogTag = "adit"
	}
	return nil
}

func readName(v value) (string, error) { return strings.TrimSpace(v.text), nil }

func readIntensity(v value) (float64, error) {
	if v.text == "" {
		return 0, nil
	}
	return v.number(0, 31)
}

// readClock takes a number with a sign as an offset, and one without as a lock. 0 or nothing leaves the card alone.
func readClock(lock, offset nvml.Setting) func(value) (hardware.Change, error) {
	return func(v value) (hardware.Change, error) {
		if v.text == "" {
			return hardware.Change{}, nil
		}
		mhz, err := v.whole(-1e4, 1e5, "MHz")
		switch {
		case strings.ContainsAny(v.text[:1], "+-"):
			return hardware.Change{Setting: offset, Value: mhz}, err
		case mhz == 0:
			return hardware.Change{}, err
		}
		return hardware.Change{Setting: lock, Value: mhz}, err
	}
}

// readPowerLimit takes a bare number as ccminer does: percent on Windows, and watts elsewhere.
func readPowerLimit(v value) (hardware.Change, error) {
	if v.text == "" {
		return hardware.Change{}, nil
	}
	n, err := v.whole(0, 1e4, "W", "%")
	switch _, unit := v.split(); {
	case n == 0:
		return hardware.Change{}, err
	case unit == "%" || runtime.GOOS == "windows" && !strings.EqualFold(unit, "W"):
		return hardware.Change{Setting: nvml.PowerLimit, Value: n, Percent: true}, err
	}
	return hardware.Change{Setting: nvml.PowerLimit, Value: 1000 * n}, err
}

func items[T any](at func(*Settings) *[]T, read func(value) (T, error)) func(*Settings, value) error {
	return field(at, func(v value) ([]T, error) { return list(v, read) })
}
