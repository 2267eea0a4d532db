package stratum

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"
)

const maxDiscardedPieces = 16

// A Stream takes a JSON string out of a line while the line arrives. The message then has an empty string there.
type Stream struct {
	Start *regexp.Regexp // matches up to the string's opening quote
	Read  func(io.Reader) error
}

// A lineReader reads one line, in pieces of up to MaxLine bytes.
type lineReader struct {
	*Session
	from  *bufio.Reader
	due   time.Time
	piece []byte // what is left of the latest
	more  bool   // the line goes on after it
	err   error  // of the connection
}

// readLine returns the next line, which is good until the next call, or the error that ends the session.
func (s *Session) readLine(from *bufio.Reader) ([]byte, error) {
	deadline, awaited := s.deadline()
	r := &lineReader{Session: s, from: from, due: deadline}
	r.next()
	if r.err == nil && !r.more && s.Stream == nil {
		return r.piece, nil
	}
	line, err := r.stream()
	for ; err == nil && r.err == nil; r.next() {
		line = append(line, r.piece...)
		if !r.more {
			return line, nil
		}
		if len(line) >= s.LineLimit {
			return nil, r.discardLine()
		}
	}
	if r.err != nil {
		return nil, s.explain(r.err, awaited)
	}
	return nil, err
}

// discardLine passes over the rest of a line that is too long, unless there seems to be no end to it.
func (r *lineReader) discardLine() error {
	tooLong := fmt.Errorf("it is longer than %d bytes", r.LineLimit)
	for range maxDiscardedPieces {
		r.next()
		if r.err != nil {
			break
		}
		if !r.more {
			return r.Unusable("line", tooLong)
		}
	}
	return r.Malformed("line", tooLong)
}

func (r *lineReader) next() {
	r.err = r.conn.SetReadDeadline(r.due)
	if r.err == nil {
		r.piece, r.err = r.from.ReadSlice('\n')
	}
	r.more = errors.Is(r.err, bufio.ErrBufferFull)
	if r.more {
		r.err = nil
	}
}

// stream feeds the session's Stream if this line has its string, and returns the line up to there.
func (r *lineReader) stream() (before []byte, err error) {
	if r.Stream == nil || r.err != nil {
		return nil, nil
	}
	at := r.Stream.Start.FindIndex(r.piece)
	if at == nil {
		return nil, nil
	}
	before, r.piece = bytes.Clone(r.piece[:at[1]]), r.piece[at[1]:]
	return before, r.Stream.Read(r)
}

// Read gives the rest of a JSON string, which may take any time as long as it keeps coming.
func (r *lineReader) Read(p []byte) (int, error) {
	if len(r.piece) == 0 && r.more {
		r.due = time.Now().Add(r.Timeout)
		r.next()
	}
	switch {
	case r.err != nil:
		return 0, r.err
	case len(r.piece) == 0 || r.piece[0] == '"':
		return 0, io.EOF
	}
	text, _, _ := bytes.Cut(r.piece[:min(len(p), len(r.piece))], []byte(`"`))
	r.piece = r.piece[len(text):]
	return copy(p, text), nil
}
