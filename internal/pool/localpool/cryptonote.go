package localpool

import (
	"encoding/hex"
	"encoding/json"
	"slices"

	"adit/internal/work"
)

// The login dialect is that of CryptoNote's pools: a job is a finished header, and parameters have names.

type blobJob struct {
	ID      string     `json:"job_id"`
	Blob    string     `json:"blob"`
	Target  string     `json:"target"`
	Addenda []addendum `json:"addms,omitempty"`
}

type loginResult struct {
	Status string   `json:"status"`
	ID     string   `json:"id,omitempty"`
	Job    *blobJob `json:"job,omitempty"`

	*blobJob               // of getjob
	Block      *heightInfo `json:"hi,omitempty"`
	Scratchpad string      `json:"scratchpad_hex,omitempty"`
}

type loginError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

type loginMessage struct {
	ID     json.RawMessage `json:"id,omitempty"`
	Method string          `json:"method,omitempty"`
	Params *blobJob        `json:"params,omitempty"`
	Result *loginResult    `json:"result,omitempty"`
	Error  *loginError     `json:"error,omitempty"`
}

type blobShare struct {
	ID, Nonce, Result string
	Job               string `json:"job_id"`
}

// blob has the algorithm's newest version, and a root that is the miner's alone.
func (c *connection) blob(j *job) []byte {
	if isWild(c.algorithm) {
		return c.wildBlob(j)
	}
	const versionsAndTime = 7
	blob := c.algorithm.Sample().Bytes
	copy(blob[versionsAndTime:], slices.Concat(j.previous[:], make([]byte, 4), c.session, j.otherRoot[sessionSize:]))
	return blob
}

func (c *connection) blobJob(j *job) *blobJob {
	if isWild(c.algorithm) {
		return c.wildJob(j)
	}
	return c.plainBlobJob(j)
}

func (c *connection) plainBlobJob(j *job) *blobJob {
	top := work.TargetForDifficulty(j.difficulty, c.algorithm.DifficultyFactor).Top()
	return &blobJob{ID: j.id(), Blob: hex.EncodeToString(c.blob(j)), Target: hex.EncodeToString(littleEndian(max(top, 1)))}
}

// answerLogin returns false if the line is no request.
func (p *Pool) answerLogin(c *connection, line []byte) bool {
	var r struct {
		ID     json.RawMessage
		Method string
		Params struct {
			blobShare
			Hi heightInfo
		}
	}
	if json.Unmarshal(line, &r) != nil {
		return false
	}
	refused := &refusal{codeOther, "not supported"}
	switch r.Method {
	case "login", "getjob", "getfullscratchpad":
		p.mu.Lock()
		defer p.mu.Unlock()
		if result := p.giveWork(c, r.Method, r.Params.Hi); result != nil {
			c.send(loginMessage{ID: r.ID, Result: result})
			return true
		}
	case "submit":
		refused = p.judgeBlob(c, r.Params.blobShare)
		p.count(refused)
	}
	if refused != nil {
		c.send(loginMessage{ID: r.ID, Error: &loginError{refused.code, refused.text}})
	} else {
		c.send(loginMessage{ID: r.ID, Result: &loginResult{Status: "OK"}})
	}
	return true
}

// giveWork returns nil if the method is not for this miner.
func (p *Pool) giveWork(c *connection, method string, has heightInfo) *loginResult {
	c.height = max(c.height, has.Height)
	switch _, admitted := p.miners[c]; {
	case method == "login":
		p.miners[c] = struct{}{}
		return &loginResult{Status: "OK", ID: hex.EncodeToString(c.session), Job: c.blobJob(p.job)}
	case admitted && method == "getjob":
		return &loginResult{Status: "OK", blobJob: c.blobJob(p.job)}
	case admitted && isWild(c.algorithm):
		return c.fullScratchpad(p.job)
	}
	return nil
}

func (p *Pool) judgeBlob(c *connection, s blobShare) *refusal {
	j, admitted := p.jobOf(c)
	nonce, err := hex.DecodeString(s.Nonce)
	nonceSize := 4
	if isWild(c.algorithm) {
		nonceSize = 8
	}
	switch {
	case !admitted || s.ID != hex.EncodeToString(c.session):
		return &refusal{codeUnauthorized, "unauthenticated"}
	case err != nil || len(nonce) != nonceSize:
		return &refusal{codeOther, "malformed share"}
	case s.Job != j.id():
		return &refusal{codeStale, "block expired"}
	}
	blob := c.blob(j)
	copy(blob[c.algorithm.Usual().Info().NonceOffset:], nonce)
	hash, refused := j.weigh(blob)
	switch {
	case refused != nil:
		return refused
	case s.Result != hex.EncodeToString(hash[:]):
		return &refusal{codeOther, "wrong hash"}
	}
	return p.credit(j, string(hash[:]))
}
