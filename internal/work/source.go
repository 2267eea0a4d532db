package work

import (
	"context"
	"errors"
)

// A Source is one pool or node.
type Source interface {
	// Mine connects and offers jobs until the connection or ctx ends, and then voids them. The first offer means that
	// the login was accepted. The error is never nil. Calls must not overlap.
	Mine(ctx context.Context, offer func(SourceJob)) error
}

// A SourceJob is a job that can describe itself.
type SourceJob interface {
	Job
	// Facts describes the header of the given number.
	Facts(roll uint64) Facts
}

// Facts are what the operator is told of a job. Those that are unknown are zero.
type Facts struct {
	ID                string
	Height            uint32
	Difficulty        float64 // of a share, as the pool states it
	Scaled            bool    // the target comes from Difficulty and a factor, which the pool does not state
	NetworkDifficulty float64
	NetworkRate       float64
	Extranonce2       []byte
}

// Lost is in the error of a connection that was cut or fell silent, as against one that was refused or spoke nonsense.
type Lost string

func (l Lost) Error() string { return string(l) }

// IsLost reports whether err holds a Lost.
func IsLost(err error) bool { return errors.As(err, new(Lost)) }

// ErrTimedOut is in the error of a connection that could not be made in time, or fell silent.
var ErrTimedOut = errors.New("timed out")

// ErrLoginRefused is in the error of a pool or a node that does not accept the user or the password.
var ErrLoginRefused = errors.New("authentication failed")

// ErrUnusable is in the error of a node that no retry can help.
var ErrUnusable = errors.New("cannot mine on this node")
