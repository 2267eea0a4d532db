package stratum

import (
	"errors"
	"fmt"
	"time"
)

// Pools send much that no specification allows. A line that cannot be used is passed over, and the connection ends
// only when no work can be had.

const (
	// So many unusable lines of a connection are logged as warnings, and the rest only with -D.
	warnedLines = 5

	// A pool is left after so many unusable jobs in a row, or badJobPatience after one if it has sent no other.
	maxBadJobs     = 3
	badJobPatience = 5 * time.Second
)

// An unusableError is a line that can be passed over.
type unusableError struct {
	cause string
	isJob bool
}

func (e unusableError) Error() string { return e.cause }

// skipped is what a session remembers of the lines that it has passed over.
type skipped struct {
	lines    int
	last     error // since the last job
	badJobs  int   // in a row
	badJobAt time.Time
}

// malformed is the error for a message whose content is wrong, and without which mining cannot go on.
func (s *session) malformed(what string, cause error) error {
	return fmt.Errorf("%w: %s", errFailed, s.unusable(what, cause).cause)
}

func (s *session) unusable(what string, cause error) unusableError {
	return unusableError{cause: fmt.Sprintf("bad %s from the pool: %s", what, s.Password.Quote(cause.Error()))}
}

func (s *session) unusableJob(what string, cause error) error {
	e := s.unusable(what, cause)
	e.isJob = true
	return e
}

// passOver logs an unusableError, and returns any other.
func (s *session) passOver(err error) error {
	line, ok := errors.AsType[unusableError](err)
	if !ok {
		return err
	}
	s.skipped.last = line
	if line.isJob {
		s.skipped.badJobs++
		s.skipped.badJobAt = time.Now()
	}
	if s.skipped.badJobs == maxBadJobs {
		return fmt.Errorf("%w: %s", errFailed, line.cause)
	}
	s.skipped.lines++
	logf := s.Log.Warnf
	if s.skipped.lines > warnedLines {
		logf = s.Log.Debugf
	}
	logf("Ignoring a %s", line.cause)
	return nil
}
