package stratum

import "adit/internal/work"

// A Dialect is one form of Stratum. A value serves one Client, on the goroutine that reads from the pool, and so may
// keep state from one connection to the next.
type Dialect interface {
	// Handshake sends the first request of a new connection.
	Handshake(s *Session) error
	// Handle gets every message, replies too, and passes those that it does not take itself to Session.Dispatch. Its
	// error ends the connection, unless it is from Session.Unusable or Session.UnusableJob.
	Handle(m Message) error
	// Frame is the value that a request is encoded from. Unlike the other methods, it is called from any goroutine.
	Frame(r Request) any
	// Retry gets the error that ended a connection. To connect again at once it returns what to log, and else nil.
	// One retry is granted for each call of Client.Mine.
	Retry(ended error) error
}

// Dialects makes a Dialect by the name that an algorithm has for it.
type Dialects map[string]func() Dialect

// A Template is a dialect's own part of a job. It is safe for concurrent use.
type Template interface {
	// Header is as in work.Job.
	Header(roll uint64) (work.Header, bool)
	// Facts has those of a header's facts that only the dialect knows.
	Facts(roll uint64) work.Facts
	// Submission is the request that hands in a share, or why the share must be withheld.
	Submission(share work.Share) (Request, error)
}
