package dialect

import (
	"cmp"
	"encoding/json"

	"adit/internal/pool/longnonce"
	"adit/internal/pool/stratum"
	"adit/internal/work"
)

// ethStratum is NiceHash's EthereumStratum/1.0.0. It tells no height, so the seed alone names the epoch.
type ethStratum struct{ longV1 }

func newEthStratum() *ethStratum {
	d := new(ethStratum)
	d.longV1 = newLongV1(3, d.read)
	return d
}

func (d *ethStratum) Handshake(s *stratum.Session) error {
	d.start(s)
	// It asks only once, since a pool of the other dialect may ban for unknown requests.
	return d.Subscribe("mining.subscribe", []any{d.UserAgent, "EthereumStratum/1.0.0"}, d.takeSubscription)
}

// read takes: job id, seed, header hash, clean flag.
func (d *ethStratum) read(items []json.RawMessage) (longJob, error) {
	var h stratum.HexReader
	var seed, hash [32]byte
	h.Exactly("the seed", items[1], seed[:])
	h.Exactly("the header hash", items[2], hash[:])
	job, err := d.newJob(items[0], items[3])
	return longJob{
		job: job, start: work.Header{Bytes: hash[:], Seed: &seed},
		submit: d.submitting(job.ID, func(nonces *longnonce.Series, share work.Share) []any { return []any{nonces.Suffix(share)} }),
	}, cmp.Or(h.Err, err)
}
