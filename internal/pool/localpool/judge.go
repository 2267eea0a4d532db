package localpool

import (
	"cmp"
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
	stale        = &refusal{codeStale, "stale share"}
	unauthorized = &refusal{codeUnauthorized, "unauthorized worker"}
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

// openJob finds the job of a name among those that take shares. It returns nil if there is none.
func (p *Pool) openJob(nameOf func(*job) string, name string) *job {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, j := range p.open {
		if nameOf(j) == name {
			return j
		}
	}
	return nil
}

// A share is what a miner has handed in.
type share struct {
	work.Header
	claimed *string // in hex, the mix digest if there is one and else the hash; nil if shares have neither
}

func (j *job) shareOf(header []byte) share {
	return share{Header: work.Header{Bytes: header, Dataset: j.dataset}}
}

// rehash also returns what the share should claim.
func (j *job) rehash(s share) (hash [32]byte, claim string, err error) {
	program, err := j.algorithm.Program(s.Header)
	if err != nil {
		return hash, "", err
	}
	hash, digest, err := program.Verify(scalar.Native, s.Header)
	return hash, cmp.Or(hex.EncodeToString(digest), hex.EncodeToString(hash[:])), err
}

// credit hashes a share's header and judges it.
func (p *Pool) credit(j *job, s share) *refusal {
	hash, claim, err := j.rehash(s)
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case err != nil:
		return &refusal{codeOther, err.Error()}
	case !j.target().MetBy(hash):
		return &refusal{codeLowDifficulty, fmt.Sprintf("low difficulty share of %g", work.Difficulty(hash, j.algorithm.DifficultyFactor))}
	case s.claimed != nil && *s.claimed != claim:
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
