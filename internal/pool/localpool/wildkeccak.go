package localpool

import (
	"crypto/subtle"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"adit/internal/algo"
	"adit/internal/compiler/ir"
)

// Boolberry's dialect is the login one. Each block adds to the scratchpad, and a job brings the additions that its
// miner lacks. A job's height is that of the scratchpad, whose last block is the job's previous one.

// FirstHeight is the block of the scratchpad that a pool starts with, its algorithm's. The block's id is zero.
const FirstHeight = 1

type heightInfo struct {
	Height uint32 `json:"height"`
	ID     string `json:"block_id"`
}

type addendum struct {
	Block   heightInfo `json:"hi"`
	Parent  string     `json:"prev_id"`
	Entries string     `json:"addm"`
}

func (j *job) block() heightInfo { return heightInfo{j.height, hex.EncodeToString(j.previous[:])} }

func entriesOf(d *ir.Dataset) []byte {
	entries, _ := binary.Append(nil, binary.LittleEndian, d.Words[ir.EntryWords:]) // words always encode
	return entries
}

// extend gives the job the scratchpad of the last one, and its own block's additions.
func (j *job) extend(last *job) {
	entries, added := entriesOf(last.dataset), slices.Concat([][32]byte{last.previous, j.otherRoot}, j.branches)
	older := len(entries)
	for _, entry := range added {
		picked := entries[binary.LittleEndian.Uint64(entry[:])%uint64(older/ir.EntryBytes)*ir.EntryBytes:]
		subtle.XORBytes(picked, picked, entry[:])
		entries = append(entries, entry[:]...)
	}
	dataset, err := ir.NewDataset(entries)
	if err != nil { // it is full, so the block adds nothing
		dataset, entries = last.dataset, entries[:older]
	}
	j.dataset = dataset
	j.addenda = append(last.addenda, addendum{j.block(), last.block().ID, hex.EncodeToString(entries[older:])}) //nolint:gocritic // a job has one successor
}

// wildJob is empty for a miner that has named no block, as on real pools.
func (c *connection) wildJob(j *job) *blobJob {
	if c.height < FirstHeight {
		return &blobJob{}
	}
	sent := c.plainBlobJob(j)
	sent.Addenda = j.addenda[min(c.height, j.height)-FirstHeight:]
	c.height = j.height
	return sent
}

func (c *connection) wildBlob(j *job) []byte {
	const versionAndNonce, timeAndFlags = 9, 7
	return slices.Concat([]byte{1}, make([]byte, versionAndNonce-1), j.previous[:], make([]byte, timeAndFlags), c.session, j.otherRoot[sessionSize:], []byte{1})
}

func (c *connection) fullScratchpad(j *job) *loginResult {
	c.height = j.height
	return &loginResult{Status: "OK", Block: new(j.block()), Scratchpad: hex.EncodeToString(entriesOf(j.dataset))}
}

func isWild(a *algo.Algorithm) bool { return a.Dialect == algo.DialectWildKeccak }
