package localpool

import (
	"encoding/binary"
	"slices"

	"adit/internal/algo"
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

// judge takes the parameters of mining.submit: worker, job id, extranonce2, ntime, nonce.
func (p *Pool) judge(c *connection, params []any) *refusal {
	j, admitted := p.jobOf(c)
	if !admitted {
		return &refusal{codeUnauthorized, "unauthorized worker"}
	}
	if c.algorithm.Dialect == algo.DialectZcash {
		return p.judgeZcash(c, j, params)
	}
	extranonce1, size := c.dialect.extranonces(c.session)
	extranonce2, ntime, nonce := hexParam(params, 2), hexParam(params, 3), hexParam(params, 4)
	if len(extranonce2) != size || len(ntime) != 4 || len(nonce) != 4 {
		return &refusal{codeOther, "malformed share"}
	}
	if params[1] != j.id() {
		return &refusal{codeStale, "stale share"}
	}
	if c.algorithm.Dialect.SubmitsHeaderBytes() {
		slices.Reverse(ntime)
		slices.Reverse(nonce)
	}
	s := share{extranonce1, extranonce2, binary.BigEndian.Uint32(ntime), binary.BigEndian.Uint32(nonce)}
	if refused := j.check(s); refused != nil {
		return refused
	}
	return p.credit(j, s.key())
}

func (p *Pool) jobOf(c *connection) (j *job, admitted bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, admitted = p.miners[c]
	return p.job, admitted
}

// credit refuses a good share only if it has come before.
func (p *Pool) credit(j *job, key string) *refusal {
	p.mu.Lock()
	defer p.mu.Unlock()
	if j.seen[key] {
		return &refusal{codeDuplicate, "duplicate share"}
	}
	j.seen[key] = true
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
