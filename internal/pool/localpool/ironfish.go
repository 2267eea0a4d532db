package localpool

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
)

// ironFish is version 3 of Iron Fish's Stratum, where only the newest job counts.
type ironFish struct{}

// ironFishHeader is graffiti, height, three hashes, the network's target, the time and the nonce.
func ironFishHeader(j *job, nonce []byte) []byte {
	graffiti, target := [32]byte{'d', 'e', 'm', 'o'}, [32]byte{6: 1}
	return slices.Concat(graffiti[:], littleEndian(j.height), j.previous[:], j.otherRoot[:], j.branches[0][:], target[:],
		binary.LittleEndian.AppendUint64(nil, j.milliseconds()), nonce)
}

func (ironFish) prepare(_, _ *job) {}

// send gives every message the same number, which miners must not take for a request's.
func (ironFish) send(c *connection, method string, body object) {
	c.send(object{"id": 2, "method": method, "body": body})
}

func (d ironFish) sendJob(c *connection, j *job) {
	if c.difficulty != j.difficulty {
		c.difficulty = j.difficulty
		d.send(c, "mining.set_target", object{"target": j.target().String()})
	}
	d.send(c, "mining.notify", object{"miningRequestId": j.serial, "header": hex.EncodeToString(ironFishHeader(j, make([]byte, longNonceSize)))})
}

func (d ironFish) answer(c *connection, r request) {
	j, admitted := c.pool.jobOf(c)
	switch {
	case r.Method == "mining.subscribe" && r.Body["version"] == 3.0:
		c.pool.admit(c, func(j *job) {
			d.send(c, "mining.subscribed", object{"clientId": binary.BigEndian.Uint32(c.session), "xn": hex.EncodeToString(c.noncePrefix())})
			d.sendJob(c, j)
		})
	case r.Method == "mining.submit" && admitted:
		refused := d.judge(c, j, r.Body)
		c.pool.count(refused)
		verdict := object{"id": r.ID, "result": refused == nil}
		if refused != nil {
			verdict["message"] = refused.text
		}
		d.send(c, "mining.submitted", verdict)
	default:
		c.send(object{"id": 2, "error": object{"id": r.ID, "message": notSupported.text}})
	}
}

func (ironFish) judge(c *connection, j *job, body object) *refusal {
	digits, _ := body["randomness"].(string)
	nonce := longNonce(digits, c.noncePrefix())
	switch {
	case nonce == nil:
		return malformed
	case body["miningRequestId"] != float64(j.serial):
		return stale
	}
	return c.pool.credit(j, j.shareOf(ironFishHeader(j, nonce)))
}
