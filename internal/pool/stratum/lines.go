package stratum

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	"adit/internal/algo/wildkeccak"
)

// maxWildLine has room for the addenda of about two months, which one reply to a login may bring.
const maxWildLine = 64 << 20

const maxDiscardedPieces = 16

var scratchpadField = regexp.MustCompile(`"scratchpad_hex"\s*:\s*"`)

// A lineReader reads one line, in pieces of up to maxLine bytes.
type lineReader struct {
	*session
	from  *bufio.Reader
	due   time.Time
	piece []byte // what is left of the latest
	more  bool   // the line goes on after it
	err   error  // of the connection
}

// readLine returns the next line, which is good until the next call, or the error that ends the session.
func (s *session) readLine(from *bufio.Reader) ([]byte, error) {
	limit := maxLine
	if s.pad != nil {
		limit = maxWildLine
	}
	deadline, awaited := s.deadline()
	r := &lineReader{session: s, from: from, due: deadline}
	r.next()
	if r.err == nil && !r.more && !s.fetching {
		return r.piece, nil
	}
	line, err := r.skipScratchpad()
	for ; err == nil && r.err == nil; r.next() {
		if line = append(line, r.piece...); !r.more {
			return line, nil
		}
		if len(line) >= limit {
			return nil, r.discardLine(limit)
		}
	}
	if r.err != nil {
		return nil, s.explain(r.err, awaited)
	}
	return nil, s.malformed("scratchpad", err)
}

// discardLine passes over the rest of a line that is too long, unless there seems to be no end to it.
func (r *lineReader) discardLine(limit int) error {
	tooLong := fmt.Errorf("it is longer than %d bytes", limit)
	for range maxDiscardedPieces {
		r.next()
		if r.err != nil {
			break
		}
		if !r.more {
			return r.unusable("line", tooLong)
		}
	}
	return r.malformed("line", tooLong)
}

func (r *lineReader) next() {
	if r.err = r.conn.SetReadDeadline(r.due); r.err == nil {
		r.piece, r.err = r.from.ReadSlice('\n')
	}
	if r.more = errors.Is(r.err, bufio.ErrBufferFull); r.more {
		r.err = nil
	}
}

// skipScratchpad decodes an awaited scratchpad as it comes, since its digits are far too many to keep. It returns the
// line up to them.
func (r *lineReader) skipScratchpad() (before []byte, err error) {
	if !r.fetching || r.err != nil {
		return nil, nil
	}
	at := scratchpadField.FindIndex(r.piece)
	if at == nil {
		return nil, nil
	}
	before, r.piece = bytes.Clone(r.piece[:at[1]]), r.piece[at[1]:]
	r.fetched, err = wildkeccak.ReadEntries(hex.NewDecoder(r), wildkeccak.UnknownSize)
	return before, err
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
