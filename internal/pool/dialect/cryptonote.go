package stratum

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"adit/internal/algo"
	"adit/internal/pool/source"
	"adit/internal/work"
)

// The login dialect is that of CryptoNote's pools. It is JSON-RPC 2.0 with named parameters, and its whole handshake
// is one call.

const (
	maxBlob = 1024
	// blobParent is where a blob has the previous block's hash, after its versions and its time.
	blobParent = 7
)

type loginParams struct {
	Login    string        `json:"login"`
	Password source.Secret `json:"pass"`
	Agent    string        `json:"agent"`
	Block    *heightInfo   `json:"hi,omitempty"`
}

type blobShare struct {
	Login  json.RawMessage `json:"id"`
	Job    json.RawMessage `json:"job_id"`
	Nonce  string          `json:"nonce"`
	Result string          `json:"result"`
}

func (c *Client) speaksLogin() bool { return c.Algorithm.Dialect.LogsIn() }

func (s *session) login() error {
	s.subscribed = true // there is no such step
	if s.Algorithm.Sample().Dataset != nil {
		if s.Scratchpad == nil || s.Scratchpad.Load() == nil {
			return fmt.Errorf("%w: %s needs a scratchpad", errFailed, s.Algorithm.Name)
		}
		s.pad = s.Scratchpad.Load()
	}
	return s.call("login", loginParams{s.User, s.Password, s.Agent, s.heightInfo()}, func(reply message) error {
		if r, refused := reply.refusal(); refused || isNull(reply.Result) {
			reason := s.Password.Quote(cmp.Or(r.Message, "no reason given"))
			if r.says("scratchpad") {
				reason += "; " + adviceOnScratchpad
			}
			return fmt.Errorf("%w: %s", errUnauthorized, reason)
		}
		var result struct{ ID, Job json.RawMessage }
		if json.Unmarshal(reply.Result, &result) != nil || isNull(result.ID) || len(result.ID) > maxJobID {
			return s.malformed("reply to login", fmt.Errorf("it needs an id of up to %d bytes", maxJobID))
		}
		// Like an extranonce, the id binds jobs to the login that got them.
		s.loggedIn, s.extranonce = true, extranonce{prefix: string(result.ID)}
		switch {
		case !isNull(result.Job) || s.pad != nil:
			return s.takeBlob(result.Job)
		case s.early != nil:
			return s.admit(s.early)
		}
		return nil
	})
}

func (s *session) takeBlob(params json.RawMessage) error {
	if s.pad != nil {
		return s.takeWildJob(params, s.askForJob)
	}
	j, err := s.readBlobJob(params, blobParent)
	if err != nil {
		return s.unusableJob("job", err)
	}
	return s.receiveBlobJob(j)
}

func (s *session) readBlobJob(params json.RawMessage, parentAt int) (*job, error) {
	n, target, err := parseBlobJob(params, parentAt)
	if err != nil {
		return nil, err
	}
	g := s.goalOfTarget(target)
	if last := s.goal.Swap(g); last.difficulty != g.difficulty {
		s.Log.Infof("Stratum difficulty set to %.0f", g.difficulty)
	}
	return &job{terms: terms{notice: n, goal: g}, arrived: time.Now()}, nil
}

// receiveBlobJob ends the older jobs only if this one is on another block.
func (s *session) receiveBlobJob(j *job) error {
	j.clean = !s.established() || s.live[len(s.live)-1].previous != j.previous
	return s.receive(j)
}

// parseBlobJob keeps the blob as the notice's first coinbase. A target is little-endian, and may have only its top bytes.
func parseBlobJob(params json.RawMessage, parentAt int) (n notice, target work.Target, err error) {
	var fields struct {
		ID           json.RawMessage `json:"job_id"`
		Blob, Target json.RawMessage
	}
	if json.Unmarshal(params, &fields) != nil || isNull(fields.ID) || len(fields.ID) > maxJobID {
		return n, target, fmt.Errorf("it needs a job_id of up to %d bytes", maxJobID)
	}
	var h hexReader
	n = notice{id: fields.ID, coinbase1: h.upTo("the blob", fields.Blob, maxBlob)}
	top := h.upTo("the target", fields.Target, len(target))
	copy(target[len(target)-min(len(top), len(target)):], top)
	switch {
	case h.err != nil:
		return n, target, h.err
	case len(n.coinbase1) < parentAt+len(n.previous):
		return n, target, fmt.Errorf("the blob has only %d bytes", len(n.coinbase1))
	case len(top) != 4 && len(top) != 8 && len(top) != len(target) || target == work.Target{}:
		return n, target, errors.New("the target must have 4, 8 or 32 bytes, and not be zero")
	}
	copy(n.previous[:], n.coinbase1[parentAt:])
	return n, target, nil
}

// blobLayout has one header, and nothing to roll.
func blobLayout(a *algo.Algorithm, n notice, _ extranonce) (layout, error) {
	l := layout{header: func([]byte) []byte { return slices.Clone(n.coinbase1) }}
	// A pool such as NiceHash sets the nonce's top byte.
	if top := a.Usual().Info().NonceOffset + 3; a.Dialect == algo.DialectLogin && top < len(n.coinbase1) && n.coinbase1[top] != 0 {
		l.fixedBits = 8
	}
	return l, nil
}

func blobShareOf(j *job, share work.Share) blobShare {
	nonce := binary.LittleEndian.AppendUint32(nil, share.Nonce)
	if a := j.session.Load().Algorithm; a.Dialect == algo.DialectWildKeccak {
		nonce = append(nonce, j.coinbase1[a.Usual().Info().NonceOffset:][len(nonce):wildNonceSize]...)
	}
	return blobShare{json.RawMessage(j.extranonce.prefix), j.id, hex.EncodeToString(nonce), hex.EncodeToString(share.Hash[:])}
}
