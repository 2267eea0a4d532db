package stratum

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"adit/internal/algo/wildkeccak"
	"adit/internal/compiler/ir"
)

// Boolberry's dialect is the login one, and keeps the miner's scratchpad up to date. The login names the scratchpad's
// block, and jobs bring the addenda of later ones. Pools send a blob and its addenda in either order, so a job is held
// until the scratchpad is at the block that its blob names.

const (
	// A blob begins with its version, a nonce of 64 bits and the previous block's hash. The nonce's upper half
	// is never varied, since some pools drop it from a share.
	wildNonceSize, wildParent = 8, 9

	// refetchPause keeps a pool whose scratchpad does not fit its own jobs from being asked for it at every retry.
	refetchPause = 10 * time.Minute
)

var errRewound = errors.New("the pool is on another branch of the chain")

// following is how a session keeps up with the pool's chain.
type following struct {
	pad      *wildkeccak.Pad // nil in the other dialects
	held     *job
	asking   bool        // for a job
	fetching bool        // the whole scratchpad
	fetched  *ir.Dataset // from the line that is being handled
}

type heightInfo struct {
	Height uint64 `json:"height"`
	ID     string `json:"block_id"`
}

// sessionParams are those of getjob and getfullscratchpad.
type sessionParams struct {
	Login json.RawMessage `json:"id"`
	Block *heightInfo     `json:"hi"`
	Agent string          `json:"agent"`
}

func (s *session) heightInfo() *heightInfo {
	if s.pad == nil {
		return nil
	}
	return &heightInfo{s.pad.Tip.Height, hex.EncodeToString(s.pad.Tip.ID[:])}
}

func (s *session) sessionParams() sessionParams {
	return sessionParams{json.RawMessage(s.extranonce.prefix), s.heightInfo(), s.Agent}
}

func (s *session) setPad(pad *wildkeccak.Pad) {
	if pad != s.pad {
		s.pad = pad
		s.Scratchpad.Store(pad)
		s.Log.Debugf("The scratchpad has %v", pad)
	}
}

// takeWildJob reads a job, which may lack a blob. If that is on an unknown block, catchUp is the next thing to try.
func (s *session) takeWildJob(params json.RawMessage, catchUp func() error) error {
	addenda, hasBlob, err := parseAddenda(params)
	if err == nil && hasBlob {
		s.held, err = s.readBlobJob(params, wildParent)
	}
	if err != nil {
		return s.unusableJob("job", err)
	}
	pad, err := s.pad.Extend(addenda)
	detached := errors.Is(err, wildkeccak.ErrDetached)
	switch {
	case err == nil:
		s.setPad(pad)
	case !detached:
		return s.malformed("job", err)
	}

	depth, known := 0, s.pad.Tip.Height > 0 && !detached
	if s.held != nil {
		depth, known = s.pad.Depth(s.held.previous)
	}
	switch {
	case !s.loggedIn || s.fetching:
		return nil
	case !known:
		for _, older := range s.live { // the chain has moved on
			older.standing.CompareAndSwap(current, replaced)
		}
		return catchUp()
	case s.held == nil || depth > 0: // the pool's job is behind its addenda
		return nil
	}
	j := s.held
	s.held = nil
	return s.receiveBlobJob(j)
}

// askForJob also asks for the addenda that are missing.
func (s *session) askForJob() error {
	if s.asking {
		return nil
	}
	s.asking = true
	return s.call("getjob", s.sessionParams(), func(reply message) error {
		s.asking = false
		return s.takeWildJob(reply.Result, s.startOver) // a refusal is a job with nothing in it
	})
}

// startOver goes back as far as it can, for a new login to bring the other branch: pools ignore a lower block in
// getjob. Failing that, it takes the pool's whole scratchpad.
func (s *session) startOver() error {
	rewound, err := s.pad.Rewind()
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", errFailed, err)
	case rewound != s.pad:
		s.setPad(rewound)
		return fmt.Errorf("%w: %w, so the scratchpad goes back to block %d", errInterrupted, errRewound, rewound.Tip.Height)
	case time.Since(s.lastFetch) < refetchPause:
		return fmt.Errorf("%w: the pool's job does not fit its own scratchpad", errFailed)
	}
	s.Log.Infof("The scratchpad is not at a block of the pool's chain; fetching the pool's own")
	s.fetching = true
	return s.call("getfullscratchpad", s.sessionParams(), s.takeFullScratchpad)
}

func (s *session) takeFullScratchpad(reply message) error {
	if r, refused := reply.refusal(); refused || s.fetched == nil {
		return fmt.Errorf("%w: the pool does not send its scratchpad (%s); %s", errFailed, s.Password.Quote(cmp.Or(r.Message, "no reason given")), adviceOnScratchpad)
	}
	var result struct{ Hi json.RawMessage }
	_ = json.Unmarshal(reply.Result, &result) // parseBlock says what is missing
	tip, err := parseBlock(result.Hi)
	if err != nil {
		return s.malformed("reply to getfullscratchpad", err)
	}
	s.setPad(&wildkeccak.Pad{Tip: tip, Data: s.fetched})
	s.Log.Infof("Fetched a scratchpad of %v", s.pad)
	s.fetching, s.fetched, s.lastFetch = false, nil, time.Now()
	s.opened = s.lastFetch // the wait for a first job starts again
	return s.askForJob()
}

const adviceOnScratchpad = "give --scratchpad a recent file from this pool"

func parseBlock(info json.RawMessage) (b wildkeccak.Block, err error) {
	var fields struct {
		Height uint64
		ID     json.RawMessage `json:"block_id"`
	}
	if json.Unmarshal(info, &fields) != nil || fields.Height == 0 {
		return b, errors.New("hi needs a height above 0")
	}
	var h hexReader
	b.Height = fields.Height
	h.exactly("a block_id", fields.ID, b.ID[:])
	return b, h.err
}

func parseAddenda(job json.RawMessage) (addenda []wildkeccak.Addendum, hasBlob bool, err error) {
	var fields struct {
		Blob  json.RawMessage
		Addms []struct {
			Hi, Addm json.RawMessage
			Parent   json.RawMessage `json:"prev_id"`
		}
	}
	if !isNull(job) && json.Unmarshal(job, &fields) != nil {
		return nil, false, errors.New("it must be an object, and its addms a list of objects")
	}
	var h hexReader
	for _, item := range fields.Addms {
		var a wildkeccak.Addendum
		if a.Block, err = parseBlock(item.Hi); err != nil {
			return nil, false, err
		}
		h.exactly("a prev_id", item.Parent, a.Parent[:])
		a.Entries = h.upTo("an addm", item.Addm, maxWildLine)
		addenda = append(addenda, a)
	}
	return addenda, !isNull(fields.Blob) && unquoted(fields.Blob) != "", h.err
}
