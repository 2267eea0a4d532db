package stratum

import (
	"encoding/json"
	"fmt"
	"strconv"

	"adit/internal/work"
)

// A Multiplier scales the difficulties that a pool states, and may change at any time.
type Multiplier interface {
	// Present is the pool's, as far as it is known.
	Present() float64
	// Searched is the one that targets are made with. It is lower while a trial share is wanted.
	Searched() float64
}

// A Difficulty is what a pool asks of a share.
type Difficulty struct {
	Stated float64
	target *work.Target // nil if the pool has stated only the number
}

// Difficulty is the latest that the pool has set.
func (s *Session) Difficulty() *Difficulty { return s.difficulty.Load() }

// SetTarget makes a target the session's difficulty. No multiplier applies to it.
func (s *Session) SetTarget(target work.Target) {
	s.difficulty.Store(&Difficulty{work.Difficulty(target, s.Algorithm.DifficultyFactor), &target})
}

func (c *Client) targetOf(d *Difficulty) work.Target {
	if d.target != nil {
		return *d.target
	}
	return work.TargetForDifficulty(d.Stated*c.Multiplier.Searched(), c.Algorithm.DifficultyFactor)
}

// ParseDifficulty reads a number that a pool could mean as one.
func ParseDifficulty(value json.RawMessage) (float64, error) {
	d, err := strconv.ParseFloat(Unquoted(value), 64)
	if err != nil || !(d >= minDifficulty && d <= maxDifficulty) {
		return 0, fmt.Errorf("the difficulty must be from %g to %g, not %s", minDifficulty, maxDifficulty, value)
	}
	return d, nil
}

func (s *Session) changeDifficulty(value json.RawMessage) error {
	d, err := ParseDifficulty(value)
	if err != nil {
		return err
	}
	if *s.Difficulty() == (Difficulty{Stated: d}) && s.HasJob() {
		return nil
	}
	s.difficulty.Store(&Difficulty{Stated: d})
	if plain := d * s.Multiplier.Present() / s.Algorithm.DifficultyFactor; plain != d {
		s.Log.Infof("Stratum difficulty set to %g (%s)", d, fiveDecimals(plain))
	} else {
		s.Log.Infof("Stratum difficulty set to %g", d)
	}
	return nil
}

// fiveDecimals is ccminer's form, unless that would hide most of the digits.
func fiveDecimals(x float64) string {
	if x < 0.001 {
		return fmt.Sprintf("%.3g", x)
	}
	return fmt.Sprintf("%.5f", x)
}

func (s *Session) changeTarget(value json.RawMessage) error {
	var h HexReader
	h.Exactly("the target", value, make([]byte, len(work.Target{}))) // with fewer digits, it may be a number of another kind
	target := h.Target(value)
	if h.Err == nil {
		s.ChangeTarget(target)
	}
	return h.Err
}

// ChangeTarget is SetTarget that logs a change, and returns the difficulty.
func (s *Session) ChangeTarget(target work.Target) *Difficulty {
	if before := s.Difficulty().target; before == nil || *before != target {
		s.SetTarget(target)
		s.Log.Infof("Stratum difficulty set to %.6g", s.Difficulty().Stated)
	}
	return s.Difficulty()
}
