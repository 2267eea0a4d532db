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

// Malformed is the error for a bad message without which mining cannot go on.
func (s *Session) Malformed(what string, cause error) error {
	return fmt.Errorf("%w: %s", ErrFailed, s.Unusable(what, cause).Error())
}

// Unusable is the error for a bad message that can be skipped. It is nil if the cause is.
func (s *Session) Unusable(what string, cause error) error {
	if cause == nil {
		return nil
	}
	return unusableError{cause: fmt.Sprintf("bad %s from the pool: %s", what, s.Password.Quote(cause.Error()))}
}

// UnusableJob is Unusable for a job. Several in a row end the connection.
func (s *Session) UnusableJob(what string, cause error) error {
	return unusableError{cause: s.Unusable(what, cause).Error(), isJob: true}
}

// skipIfUnusable logs an unusableError, and returns any other.
func (s *Session) skipIfUnusable(err error) error {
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
		return fmt.Errorf("%w: %s", ErrFailed, line.cause)
	}
	s.skipped.lines++
	logf := s.Log.Warnf
	if s.skipped.lines > warnedLines {
		logf = s.Log.Debugf
	}
	logf("Ignoring a %s", line.cause)
	return nil
}
