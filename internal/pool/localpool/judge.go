package localpool

import (
	"encoding/hex"
	"fmt"

	"adit/internal/compiler/scalar"
	"adit/internal/work"
)

// The customary error codes.
const (
	codeOther         = 20
	codeStale         = 21
	codeDuplicate     = 22
	codeLowDifficulty = 23
	codeUnauthorized  = 24
)

type refusal struct {
	code int
	text string
}

var (
	notSupported = &refusal{codeOther, "not supported"}
	malformed    = &refusal{codeOther, "malformed share"}
	badTime      = &refusal{codeOther, "ntime out of range"}
)

// admit logs a miner in, and calls send with the present job before another can replace it.
func (p *Pool) admit(c *connection, send func(*job)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.miners[c] = struct{}{}
	send(p.job)
}

func (p *Pool) jobOf(c *connection) (j *job, admitted bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, admitted = p.miners[c]
	return p.job, admitted
}

// credit hashes a share's header and judges it. claimed is the miner's own hash in hex, or nil if shares have none.
func (p *Pool) credit(j *job, header []byte, claimed *string) *refusal {
	hash, err := j.algorithm.Hash(scalar.Native, work.Header{Bytes: header, Dataset: j.dataset})
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case err != nil:
		return &refusal{codeOther, err.Error()}
	case !j.target().MetBy(hash):
		return &refusal{codeLowDifficulty, fmt.Sprintf("low difficulty share of %g", work.Difficulty(hash, j.algorithm.DifficultyFactor))}
	case claimed != nil && *claimed != hex.EncodeToString(hash[:]):
		return &refusal{codeOther, "wrong hash"}
	case j.seen[hash]:
		return &refusal{codeDuplicate, "duplicate share"}
	}
	j.seen[hash] = true
	return nil
}

func (p *Pool) count(refused *refusal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case refused == nil:
		p.verdicts.Accepted++
	case refused.code == codeStale:
		p.verdicts.Stale++
	case refused.code == codeDuplicate:
		p.verdicts.Duplicate++
	default:
		p.verdicts.Invalid++
	}
}
