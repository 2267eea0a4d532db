package localpool

import (
	"crypto/subtle"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"adit/internal/compiler/ir"
)

// wildKeccak is Boolberry's dialect. Each block adds to the scratchpad, and a job brings the addenda that its miner
// lacks. A job's height is that of the scratchpad, whose last block is the job's previous one.
type wildKeccak struct {
	cryptonote
	addenda []object // of all blocks after the first; guarded by the pool's lock
}

func heightInfo(j *job) object {
	return object{"height": j.height, "block_id": hex.EncodeToString(j.previous[:])}
}

func entriesOf(j *job) []byte {
	entries, _ := binary.Append(nil, binary.LittleEndian, j.dataset.(*ir.Dataset).Words[ir.EntryWords:]) // words always encode
	return entries
}

// prepare gives a job the scratchpad of the last one, with its own block's additions. The first block's id is zero.
func (d *wildKeccak) prepare(j, last *job) {
	if last == nil {
		j.previous = [32]byte{}
		return
	}
	entries, added := entriesOf(last), slices.Concat([][32]byte{last.previous, j.otherRoot}, j.branches)
	older := len(entries)
	for _, entry := range added {
		picked := entries[binary.LittleEndian.Uint64(entry[:])%uint64(older/ir.EntryBytes)*ir.EntryBytes:]
		subtle.XORBytes(picked, picked, entry[:])
		entries = append(entries, entry[:]...)
	}
	dataset, err := ir.NewDataset(entries)
	j.dataset = dataset
	if err != nil { // it is full, so the block adds nothing
		j.dataset, entries = last.dataset, entries[:older]
	}
	d.addenda = append(d.addenda, object{"hi": heightInfo(j), "prev_id": hex.EncodeToString(last.previous[:]), "addm": hex.EncodeToString(entries[older:])})
}

// job is empty for a miner that has named no block, as on real pools.
func (d *wildKeccak) job(c *connection, j *job) object {
	if c.height < FirstHeight {
		return object{"job_id": "", "blob": "", "target": ""}
	}
	sent := d.cryptonote.job(c, j)
	if missing := d.addenda[min(c.height, j.height)-FirstHeight:]; len(missing) > 0 {
		sent["addms"] = missing
	}
	c.height = j.height
	return sent
}

func (d *wildKeccak) sendJob(c *connection, j *job) {
	c.send(object{"method": "job", "params": d.job(c, j)})
}

func (d *wildKeccak) answer(c *connection, r request) {
	if _, admitted := c.pool.jobOf(c); admitted && r.Method == "getfullscratchpad" {
		c.pool.admit(c, func(j *job) {
			c.height = j.height
			sendOK(c, r, object{"hi": heightInfo(j), "scratchpad_hex": hex.EncodeToString(entriesOf(j))})
		})
		return
	}
	d.answerWith(c, r, func(c *connection, j *job) object {
		params, _ := r.Params.(object)
		hi, _ := params["hi"].(object)
		height, _ := hi["height"].(float64)
		c.height = max(c.height, uint32(height))
		return d.job(c, j)
	})
}

func wildBlob(session []byte, j *job) []byte {
	const versionAndNonce, timeAndFlags = 9, 7
	return slices.Concat([]byte{1}, make([]byte, versionAndNonce-1), j.previous[:], make([]byte, timeAndFlags), session, j.otherRoot[sessionSize:], []byte{1})
}
