package dialect

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync/atomic"
	"time"

	"adit/internal/algo/wildkeccak"
	"adit/internal/compiler/ir"
	"adit/internal/pool/secret"
	"adit/internal/pool/stratum"
)

// Boolberry's dialect is CryptoNote's, and keeps the miner's scratchpad up to date. The login names the scratchpad's
// block, and jobs bring the addenda of later ones. Pools send a blob and its addenda in either order, so a job is held
// until the scratchpad is at the block that its blob names.

const (
	// A blob begins with its version, a nonce of 64 bits and the previous block's hash. The nonce's upper half
	// is never varied, since some pools drop it from a share.
	wildNonceTail, wildParent = 5, 9

	// maxWildLine has room for the addenda of about two months, which one reply to a login may bring.
	maxWildLine = 64 << 20

	// refetchPause keeps a pool whose scratchpad does not fit its own jobs from being asked for it at every retry.
	refetchPause = 10 * time.Minute
)

var errRewound = errors.New("the pool is on another branch of the chain")

var scratchpadField = regexp.MustCompile(`"scratchpad_hex"\s*:\s*"`)

type wildKeccak struct {
	cryptonote
	shared    *atomic.Pointer[wildkeccak.Pad] // by all pools: a connection starts from it, and stores each newer one
	lastFetch time.Time                       // of a whole scratchpad

	pad    *wildkeccak.Pad
	held   *blobJob // until the scratchpad is at its block
	asking bool     // a getjob is unanswered
}

// wildKeccakFrom makes the dialect for pools that share a scratchpad.
func wildKeccakFrom(first *wildkeccak.Pad) func() stratum.Dialect {
	shared := new(atomic.Pointer[wildkeccak.Pad])
	shared.Store(first)
	return func() stratum.Dialect { return &wildKeccak{shared: shared} }
}

func (d *wildKeccak) Handshake(session *stratum.Session) error {
	d.cryptonote, d.pad, d.held, d.asking = cryptonote{Session: session}, d.shared.Load(), nil, false
	if d.pad == nil {
		return fmt.Errorf("%w: %s needs a scratchpad", stratum.ErrFailed, d.Algorithm.Name)
	}
	d.LineLimit = maxWildLine
	params := func(password secret.Secret) any {
		return struct {
			loginParams
			Block heightInfo `json:"hi"`
		}{loginParams{d.User, password, d.UserAgent}, d.heightInfo()}
	}
	return d.Login("login", params, func(reply stratum.Message) error {
		job, err := d.readLogin(reply)
		if r, _ := reply.Refusal(); r.Says("scratchpad") {
			return fmt.Errorf("%w; %s", err, adviceOnScratchpad)
		}
		if err != nil {
			return err
		}
		return cmp.Or(d.AcceptLogin(), d.takeWildJob(job, d.askForJob))
	})
}

func (d *wildKeccak) Handle(m stratum.Message) error {
	if m.Method == "job" {
		return d.takeWildJob(m.Params, d.askForJob)
	}
	return d.cryptonote.Handle(m)
}

// Retry logs in again after a rewind.
func (*wildKeccak) Retry(ended error) error {
	if errors.Is(ended, errRewound) {
		return ended
	}
	return nil
}

type heightInfo struct {
	Height uint64 `json:"height"`
	ID     string `json:"block_id"`
}

// sessionParams are those of getjob and getfullscratchpad.
type sessionParams struct {
	Login json.RawMessage `json:"id"`
	Block heightInfo      `json:"hi"`
	Agent string          `json:"agent"`
}

func (d *wildKeccak) heightInfo() heightInfo {
	return heightInfo{d.pad.Tip.Height, hex.EncodeToString(d.pad.Tip.ID[:])}
}

func (d *wildKeccak) sessionParams() sessionParams {
	return sessionParams{d.loginID, d.heightInfo(), d.UserAgent}
}

func (d *wildKeccak) setPad(pad *wildkeccak.Pad) {
	if pad != d.pad {
		d.pad = pad
		d.shared.Store(pad)
		d.Log.Debugf("The scratchpad has %v", pad)
	}
}

// takeWildJob reads a job, which may lack a blob. If that is on an unknown block, catchUp is the next thing to try.
func (d *wildKeccak) takeWildJob(params json.RawMessage, catchUp func() error) error {
	addenda, hasBlob, err := parseAddenda(params)
	if err == nil && hasBlob {
		d.held, err = d.readJob(params, wildParent)
	}
	if err != nil {
		return d.UnusableJob("job", err)
	}
	pad, err := d.pad.Extend(addenda)
	detached := errors.Is(err, wildkeccak.ErrDetached)
	switch {
	case err == nil:
		d.setPad(pad)
	case !detached:
		return d.Malformed("job", err)
	}

	depth, known := 0, d.pad.Tip.Height > 0 && !detached
	if d.held != nil {
		depth, known = d.pad.Depth(d.held.job.Previous)
	}
	switch {
	case d.loginID == nil || d.Stream != nil:
		return nil
	case !known:
		d.RetireJobs() // the chain has moved on
		return catchUp()
	case d.held == nil || depth > 0: // the pool's job is behind its addenda
		return nil
	}
	j := d.held
	d.held = nil
	j.header.Dataset, j.height = d.pad.Data, uint32(d.pad.Tip.Height+1)
	j.nonceTail = j.header.Bytes[wildNonceTail:wildParent]
	d.publish(j)
	return nil
}

// askForJob also asks for the addenda that are missing.
func (d *wildKeccak) askForJob() error {
	if d.asking {
		return nil
	}
	d.asking = true
	return d.Call("getjob", d.sessionParams(), func(reply stratum.Message) error {
		d.asking = false
		return d.takeWildJob(reply.Result, d.startOver) // a refusal is a job with nothing in it
	})
}

// startOver goes back as far as it can, for a new login to bring the other branch: pools ignore a lower block in
// getjob. Failing that, it takes the pool's whole scratchpad.
func (d *wildKeccak) startOver() error {
	rewound, err := d.pad.Rewind()
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", stratum.ErrFailed, err)
	case rewound != d.pad:
		d.setPad(rewound)
		return fmt.Errorf("%w: %w, so the scratchpad goes back to block %d", stratum.ErrInterrupted, errRewound, rewound.Tip.Height)
	case time.Since(d.lastFetch) < refetchPause:
		return fmt.Errorf("%w: the pool's job does not fit its own scratchpad", stratum.ErrFailed)
	}
	d.Log.Infof("The scratchpad is not at a block of the pool's chain; fetching the pool's own")
	// Its digits are far too many to keep, so they are decoded as they come.
	var data *ir.Dataset
	d.Stream = &stratum.Stream{Start: scratchpadField, Read: func(digits io.Reader) (err error) {
		data, err = wildkeccak.ReadEntries(hex.NewDecoder(digits), wildkeccak.UnknownSize)
		if err != nil {
			return d.Malformed("scratchpad", err)
		}
		return nil
	}}
	return d.Call("getfullscratchpad", d.sessionParams(), func(reply stratum.Message) error { return d.takeFullScratchpad(reply, data) })
}

func (d *wildKeccak) takeFullScratchpad(reply stratum.Message, data *ir.Dataset) error {
	if r, refused := reply.Refusal(); refused || data == nil {
		return fmt.Errorf("%w: the pool does not send its scratchpad (%s); %s", stratum.ErrFailed, d.Password.Quote(r.Reason()), adviceOnScratchpad)
	}
	var result struct{ Hi json.RawMessage }
	_ = json.Unmarshal(reply.Result, &result) // parseBlock says what is missing
	tip, err := parseBlock(result.Hi)
	if err != nil {
		return d.Malformed("reply to getfullscratchpad", err)
	}
	d.setPad(&wildkeccak.Pad{Tip: tip, Data: data})
	d.Log.Infof("Fetched a scratchpad of %v", d.pad)
	d.Stream, d.lastFetch = nil, time.Now()
	d.RestartJobTimeout()
	return d.askForJob()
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
	var h stratum.HexReader
	b.Height = fields.Height
	h.Exactly("a block_id", fields.ID, b.ID[:])
	return b, h.Err
}

func parseAddenda(job json.RawMessage) (addenda []wildkeccak.Addendum, hasBlob bool, err error) {
	var fields struct {
		Blob  json.RawMessage
		Addms []struct {
			Hi, Addm json.RawMessage
			Parent   json.RawMessage `json:"prev_id"`
		}
	}
	if !stratum.IsNull(job) && json.Unmarshal(job, &fields) != nil {
		return nil, false, errors.New("it must be an object, and its addms a list of objects")
	}
	var h stratum.HexReader
	for _, item := range fields.Addms {
		block, err := parseBlock(item.Hi)
		if err != nil {
			return nil, false, err
		}
		a := wildkeccak.Addendum{Block: block}
		h.Exactly("a prev_id", item.Parent, a.Parent[:])
		a.Entries = h.UpTo("an addm", item.Addm, maxWildLine)
		addenda = append(addenda, a)
	}
	return addenda, !stratum.IsNull(fields.Blob) && stratum.Unquoted(fields.Blob) != "", h.Err
}
