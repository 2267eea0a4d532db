package pool

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/miner"
	"adit/internal/stratum"
)

// scripted ends each connection as the next letter says: f fails, l works and is lost, g works and then sends garbage.
// After the last it stays connected.
type scripted struct {
	script   string
	began    time.Time
	attempts []int // seconds from began
}

func (s *scripted) String() string { return "script" }

func (s *scripted) Mine(ctx context.Context, _ func(miner.Job)) (bool, error) {
	s.attempts = append(s.attempts, int(time.Since(s.began).Seconds()))
	if len(s.attempts) > len(s.script) {
		<-ctx.Done()
		return true, stratum.ErrInterrupted
	}
	letter := s.script[len(s.attempts)-1]
	if letter == 'l' {
		return true, stratum.ErrInterrupted
	}
	return letter == 'g', stratum.ErrFailed
}

func TestWhenToConnectAgain(t *testing.T) {
	for _, c := range []struct {
		script   string
		retries  int
		attempts []int
		err      error
	}{
		{"f", 0, []int{0}, ErrGaveUp},
		{"fff", 2, []int{0, 30, 60}, ErrGaveUp},
		{"fff", -1, []int{0, 30, 60, 90}, nil},
		{"llf", 0, []int{0, 1, 2}, ErrGaveUp},
		{"flf", 1, []int{0, 30, 31, 61}, nil},
		{"g", 0, []int{0}, ErrGaveUp},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			source := &scripted{script: c.script, began: time.Now()}
			err := Policy{Retries: c.retries, Pause: 30 * time.Second}.Run(ctx, source, nil)
			if !errors.Is(err, c.err) || !slices.Equal(source.attempts, c.attempts) {
				t.Errorf("%q with %d retries: attempts at %v, error %v", c.script, c.retries, source.attempts, err)
			}
		})
	}
}
