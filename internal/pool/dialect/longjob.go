package dialect

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"

	"adit/internal/pool/longnonce"
	"adit/internal/pool/stratum"
	"adit/internal/work"
)

// A longJob is a finished header but for its nonce of 64 bits, as the pools of the dataset algorithms send.
type longJob struct {
	job    stratum.Job
	start  work.Header // up to the nonce
	facts  work.Facts
	submit func(nonces *longnonce.Series, share work.Share) stratum.Request

	nonces *longnonce.Series
}

// publish binds the job to the pool's prefix of the nonce.
func (j longJob) publish(s *stratum.Session, prefix []byte) (err error) {
	j.nonces, err = longnonce.New(s.Algorithm, j.start, prefix, s.NonceOrigin)
	if err != nil {
		return s.UnusableJob("job", err)
	}
	job := j.job
	job.Template, job.Extranonce, job.FixedBits = j, hex.EncodeToString(prefix), j.nonces.FixedBits()
	job.Renewable = true
	// Most of these jobs hide the block that they build on, so only the very same work outlasts a connection.
	job.Previous = sha256.Sum256(j.start.Bytes)
	s.Publish(job)
	return nil
}

func (j longJob) Header(roll uint64) (work.Header, bool) { return j.nonces.Header(roll) }
func (j longJob) Facts(uint64) work.Facts                { return j.facts }

func (j longJob) Submission(share work.Share) (stratum.Request, error) {
	return j.submit(j.nonces, share), nil
}

// longV1 is Stratum V1 with such jobs. Its extranonce1 is the prefix.
type longV1 struct {
	v1
	notifyItems int // at least
	readNotify  func(items []json.RawMessage) (longJob, error)
}

func newLongV1(notifyItems int, readNotify func([]json.RawMessage) (longJob, error)) longV1 {
	// These pools resume no session.
	return longV1{v1{parseExtranonce: parsePrefix, parseSubscription: func(json.RawMessage) string { return "" }}, notifyItems, readNotify}
}

func (d *longV1) Handshake(s *stratum.Session) error {
	d.start(s)
	return d.subscribe(d.UserAgent)
}

func (d *longV1) Handle(m stratum.Message) error {
	if m.Method != "mining.notify" {
		return d.v1.Handle(m)
	}
	items, err := stratum.ParseList(m.Params, d.notifyItems)
	if err != nil {
		return d.UnusableJob(m.Method, err)
	}
	j, err := d.readNotify(append(items, nil)) // the clean flag may be left out
	if err != nil {
		return d.UnusableJob(m.Method, err)
	}
	return d.AfterLogin(func() error { return j.publish(d.Session, d.extranonce.prefix) })
}

// submitting makes a longJob's submit for mining.submit, from the parameters after the user and the job's id.
func (d *longV1) submitting(id json.RawMessage, rest func(*longnonce.Series, work.Share) []any) func(*longnonce.Series, work.Share) stratum.Request {
	user := d.User
	return func(nonces *longnonce.Series, share work.Share) stratum.Request {
		return stratum.Request{Method: "mining.submit", Params: append([]any{user, id}, rest(nonces, share)...)}
	}
}

// parsePrefix reads the item that follows skip others. The rest of the nonce is the miner's, whatever size a pool adds.
func parsePrefix(list json.RawMessage, skip int) (extranonce, error) {
	items, err := stratum.ParseList(list, skip+1)
	if err != nil {
		return extranonce{}, err
	}
	prefix, err := readPrefix(items[skip])
	return extranonce{prefix, longnonce.Size - len(prefix)}, err
}

func readPrefix(value json.RawMessage) ([]byte, error) {
	var h stratum.HexReader
	prefix := h.UpTo("the nonce's prefix", value, longnonce.MaxPrefix)
	return prefix, h.Err
}

// readHeight takes a decimal number.
func readHeight(value json.RawMessage) (uint32, error) {
	height, err := strconv.ParseUint(stratum.Unquoted(value), 10, 32)
	if err != nil {
		return 0, fmt.Errorf("no chain has the height %s", value)
	}
	return uint32(height), nil
}

// awaitWork stops the hashing until the next job.
func awaitWork(s *stratum.Session) error {
	s.Log.Warnf("The pool has no work for now")
	s.RetireJobs()
	return s.AfterLogin(func() error { return nil }) // in place of a job that came early
}
