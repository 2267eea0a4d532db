package dialect

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"adit/internal/pool/secret"
	"adit/internal/pool/stratum"
	"adit/internal/work"
)

const (
	maxBlob = 1024
	// blobParent is where a blob has the previous block's hash, after its versions and its time.
	blobParent = 7
)

// cryptonote is JSON-RPC 2.0 with named parameters. Its handshake is one call, and a job is a finished header.
type cryptonote struct {
	*stratum.Session
	loginID  json.RawMessage // nil until the login is accepted
	previous [32]byte        // of the latest job
}

type loginParams struct {
	Login    string        `json:"login"`
	Password secret.Secret `json:"pass"`
	Agent    string        `json:"agent"`
}

func (*cryptonote) Retry(error) error { return nil }

func (*cryptonote) Frame(r stratum.Request) any {
	return struct {
		stratum.Request
		Version string `json:"jsonrpc"`
	}{r, "2.0"}
}

func (d *cryptonote) Handshake(s *stratum.Session) error {
	*d = cryptonote{Session: s}
	return d.Login("login", func(password secret.Secret) any { return loginParams{d.User, password, d.UserAgent} }, func(reply stratum.Message) error {
		job, err := d.readLogin(reply)
		if err == nil && !stratum.IsNull(job) {
			err = d.takeJob(job) // in place of any that came early
		}
		if d.loginID == nil {
			return err
		}
		return cmp.Or(d.AcceptLogin(), err)
	})
}

// readLogin keeps the id of an accepted login, and returns its job, which may be absent.
func (d *cryptonote) readLogin(reply stratum.Message) (job json.RawMessage, err error) {
	if r, refused := reply.Refusal(); refused || stratum.IsNull(reply.Result) {
		return nil, fmt.Errorf("%w: %s", stratum.ErrUnauthorized, d.Password.Quote(r.Reason()))
	}
	var result struct{ ID, Job json.RawMessage }
	if json.Unmarshal(reply.Result, &result) != nil || stratum.IsNull(result.ID) || len(result.ID) > stratum.MaxID {
		return nil, d.Malformed("reply to login", fmt.Errorf("it needs an id of up to %d bytes", stratum.MaxID))
	}
	d.loginID = result.ID
	return result.Job, nil
}

func (d *cryptonote) Handle(m stratum.Message) error {
	switch m.Method {
	case "job":
		return d.takeJob(m.Params)
	case "mining.notify":
		return d.UnusableJob(m.Method, fmt.Errorf("it is no job for %s", d.Algorithm.Name))
	}
	return d.Dispatch(m)
}

func (d *cryptonote) takeJob(params json.RawMessage) error {
	j, err := d.readJob(params, blobParent)
	if err != nil {
		return d.UnusableJob("job", err)
	}
	// A pool such as NiceHash sets the nonce's top byte.
	if top := d.Algorithm.Usual().Info().NonceOffset + 3; top < len(j.header.Bytes) && j.header.Bytes[top] != 0 {
		j.job.FixedBits = 8
	}
	return d.AfterLogin(func() error {
		d.publish(j)
		return nil
	})
}

// readJob also sets the job's target, which is little-endian and may have only its top bytes.
func (d *cryptonote) readJob(params json.RawMessage, parentAt int) (*blobJob, error) {
	var fields struct {
		ID           json.RawMessage `json:"job_id"`
		Blob, Target json.RawMessage
	}
	if json.Unmarshal(params, &fields) != nil || stratum.IsNull(fields.ID) || len(fields.ID) > stratum.MaxID {
		return nil, fmt.Errorf("it needs a job_id of up to %d bytes", stratum.MaxID)
	}
	var h stratum.HexReader
	var target work.Target
	blob, top := h.UpTo("the blob", fields.Blob, maxBlob), h.UpTo("the target", fields.Target, len(target))
	copy(target[len(target)-min(len(top), len(target)):], top)
	switch {
	case h.Err != nil:
		return nil, h.Err
	case len(blob) < parentAt+len(d.previous):
		return nil, fmt.Errorf("the blob has only %d bytes", len(blob))
	case len(top) != 4 && len(top) != 8 && len(top) != len(target) || target == work.Target{}:
		return nil, errors.New("the target must have 4, 8 or 32 bytes, and not be zero")
	}
	before := d.Difficulty().Stated
	d.SetTarget(target)
	if now := d.Difficulty().Stated; now != before {
		d.Log.Infof("Stratum difficulty set to %.0f", now)
	}
	job := stratum.Job{ID: fields.ID, Previous: [32]byte(blob[parentAt:]), Difficulty: d.Difficulty()}
	return &blobJob{job: job, header: work.Header{Bytes: blob}}, nil
}

// publish ends the older jobs only if this one is on another block. The login's id acts as the extranonce.
func (d *cryptonote) publish(j *blobJob) {
	j.job.Template, j.job.Clean, j.job.Extranonce = j, j.job.Previous != d.previous, string(d.loginID)
	d.previous = j.job.Previous
	d.Publish(j.job)
}

// A blobJob has one header, and nothing to roll.
type blobJob struct {
	job       stratum.Job
	header    work.Header
	height    uint32 // 0 is unknown
	nonceTail []byte // of a nonce that is longer than the 4 bytes that devices vary
}

func (j *blobJob) Facts(uint64) work.Facts { return work.Facts{Height: j.height} }

func (j *blobJob) Header(roll uint64) (work.Header, bool) {
	return work.Header{Bytes: slices.Clone(j.header.Bytes), Dataset: j.header.Dataset}, roll == 0
}

func (j *blobJob) Submission(share work.Share) (stratum.Request, error) {
	nonce := append(binary.LittleEndian.AppendUint32(nil, share.Nonce), j.nonceTail...)
	return stratum.Request{Method: "submit", Params: struct {
		Login  json.RawMessage `json:"id"`
		Job    json.RawMessage `json:"job_id"`
		Nonce  string          `json:"nonce"`
		Result string          `json:"result"`
	}{json.RawMessage(j.job.Extranonce), j.job.ID, hex.EncodeToString(nonce), hex.EncodeToString(share.Hash[:])}}, nil
}
