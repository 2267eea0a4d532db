package localpool

import (
	"encoding/hex"
	"slices"
)

// cryptonote is the dialect whose job is a finished header, and whose parameters have names.
type cryptonote struct {
	blob      func(session []byte, j *job) []byte
	nonceSize int
}

// An object is one of JSON.
type object = map[string]any

// cryptonoteBlob has the algorithm's newest version, and a root that is the miner's alone.
func cryptonoteBlob(session []byte, j *job) []byte {
	const versionsAndTime = 7
	blob := j.algorithm.Sample().Bytes
	copy(blob[versionsAndTime:], slices.Concat(j.previous[:], make([]byte, 4), session, j.otherRoot[sessionSize:]))
	return blob
}

func (cryptonote) prepare(_, _ *job) {}

func (d cryptonote) job(c *connection, j *job) object {
	target := littleEndian(max(j.target().Top(), 1))
	return object{"job_id": j.id(), "blob": hex.EncodeToString(d.blob(c.session, j)), "target": hex.EncodeToString(target)}
}

func (d cryptonote) sendJob(c *connection, j *job) {
	c.send(object{"method": "job", "params": d.job(c, j)})
}

func (d cryptonote) answer(c *connection, r request) { d.answerWith(c, r, d.job) }

// answerWith calls jobFor with the pool's lock held.
func (d cryptonote) answerWith(c *connection, r request, jobFor func(*connection, *job) object) {
	j, admitted := c.pool.jobOf(c)
	refused := notSupported
	switch {
	case r.Method == "login":
		c.pool.admit(c, func(j *job) { sendOK(c, r, object{"id": hex.EncodeToString(c.session), "job": jobFor(c, j)}) })
		return
	case r.Method == "getjob" && admitted:
		c.pool.admit(c, func(j *job) { sendOK(c, r, jobFor(c, j)) })
		return
	case r.Method == "submit":
		share, _ := r.Params.(object)
		refused = &refusal{codeUnauthorized, "unauthenticated"}
		if admitted && share["id"] == hex.EncodeToString(c.session) {
			refused = d.judge(c, j, share)
		}
		c.pool.count(refused)
	}
	if refused != nil {
		sendRefusal(c, r, refused)
	} else {
		sendOK(c, r, object{})
	}
}

func sendRefusal(c *connection, r request, refused *refusal) {
	c.send(object{"id": r.ID, "error": object{"code": refused.code, "message": refused.text}})
}

func sendOK(c *connection, r request, result object) {
	result["status"] = "OK"
	c.send(object{"id": r.ID, "result": result})
}

func (d cryptonote) judge(c *connection, j *job, fields object) *refusal {
	nonce, blob := hexParam([]any{fields["nonce"]}, 0), d.blob(c.session, j)
	switch {
	case len(nonce) != d.nonceSize:
		return malformed
	case fields["job_id"] != j.id():
		return &refusal{codeStale, "block expired"}
	}
	copy(blob[j.algorithm.Usual().Info().NonceOffset:], nonce)
	claimed, _ := fields["result"].(string)
	return c.pool.credit(j, share{j.shareOf(blob).Header, &claimed})
}
