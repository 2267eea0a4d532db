package dialect

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"

	"adit/internal/pool/longnonce"
	"adit/internal/pool/stratum"
	"adit/internal/work"
)

// kawPoW is the dialect of Ravencoin's pools, which the later ProgPoW coins have taken over.
type kawPoW struct{ longV1 }

func newKawPoW() stratum.Dialect {
	d := new(kawPoW)
	d.longV1 = newLongV1(6, d.read)
	return d
}

func (d *kawPoW) Handle(m stratum.Message) error {
	if m.Method == "mining.set_difficulty" { // each job has its target, and the unit of this number is not agreed
		return nil
	}
	return d.longV1.Handle(m)
}

// read takes: job id, header hash, seed, target, clean flag, height, and from most pools nBits.
func (d *kawPoW) read(items []json.RawMessage) (longJob, error) {
	var h stratum.HexReader
	var hash, seed [32]byte
	var bits [4]byte
	h.Exactly("the header hash", items[1], hash[:])
	h.Exactly("the seed", items[2], seed[:])
	target := h.Target(items[3])
	if !stratum.IsNull(items[6]) {
		h.Number("nbits", items[6], bits[:])
	}
	height, badHeight := readHeight(items[5])
	job, err := d.newJob(items[0], items[4])
	if err := cmp.Or(h.Err, badHeight, err); err != nil {
		return longJob{}, err
	}
	job.Difficulty, job.Bits = d.ChangeTarget(target), work.Bits(binary.BigEndian.Uint32(bits[:]))
	return longJob{
		job: job, start: work.Header{Bytes: hash[:], Height: uint64(height), Seed: &seed},
		facts: work.Facts{Height: height, NetworkDifficulty: job.Bits.Difficulty()},
		// Pools drop the first two characters without looking for 0x, and compare the header hash as text.
		submit: d.submitting(job.ID, func(nonces *longnonce.Series, share work.Share) []any {
			return []any{"0x" + nonces.Nonce(share), fmt.Sprintf("%#x", hash), fmt.Sprintf("%#x", share.Proof)}
		}),
	}, nil
}
