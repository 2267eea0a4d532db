package stratum

import (
	"encoding/json"
	"fmt"

	"adit/internal/work"
)

// A Multiplier scales the difficulties that a pool states, and may change at any time.
type Multiplier interface {
	// Present is the pool's, as far as it is known.
	Present() float64
	// Searched is the one that targets are made with. It is lower while a trial share is wanted.
	Searched() float64
}

// A goal is what a pool asks of a share.
type goal struct {
	difficulty float64
	target     *work.Target // nil if the pool has stated only the difficulty
}

func (c *Client) goalOfTarget(target work.Target) *goal {
	return &goal{work.Difficulty(target, c.Algorithm.DifficultyFactor), &target}
}

func (c *Client) targetOf(g *goal) work.Target {
	if g.target != nil {
		return *g.target
	}
	return work.TargetForDifficulty(g.difficulty*c.Multiplier.Searched(), c.Algorithm.DifficultyFactor)
}

func (s *session) changeDifficulty(params json.RawMessage) error {
	d, err := parseDifficulty(params)
	if err != nil || *s.goal.Load() == (goal{difficulty: d}) && s.established() {
		return err
	}
	s.goal.Store(&goal{difficulty: d})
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

// changeTarget takes a target as it is: it leaves no doubt for a difficulty factor to settle.
func (s *session) changeTarget(params json.RawMessage) error {
	target, err := parseTarget(params)
	if err != nil {
		return err
	}
	g := s.goalOfTarget(target)
	s.goal.Store(g)
	s.Log.Infof("Stratum difficulty set to %.6g", g.difficulty)
	return nil
}
