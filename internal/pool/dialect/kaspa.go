package dialect

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"adit/internal/pool/longnonce"
	"adit/internal/pool/stratum"
	"adit/internal/work"
)

// kaspaJobSize is that of the pre-PoW hash and the time. In a header, 32 zeros follow them.
const kaspaJobSize = 40

// kaspa is the dialect of Kaspa's Stratum bridge, and so of Karlsen's. Blocks come every second and none ends another,
// so no job is clean.
type kaspa struct{ longV1 }

func newKaspa() stratum.Dialect {
	d := new(kaspa)
	d.longV1 = newLongV1(2, d.read)
	d.parseExtranonce = func(list json.RawMessage, skip int) (extranonce, error) {
		// Most pools answer the subscription with a yes and a protocol's name, and send the prefix apart.
		if items, _ := stratum.ParseList(list, 1); skip > 0 && stratum.IsYes(append(items, list)[0]) {
			return d.extranonce, nil
		}
		return parsePrefix(list, skip)
	}
	return d
}

func (d *kaspa) Handshake(s *stratum.Session) error {
	d.extranonce = extranonce{}
	return d.longV1.Handshake(s)
}

func (d *kaspa) Handle(m stratum.Message) error {
	if m.Method != "set_extranonce" {
		return d.longV1.Handle(m)
	}
	if err := d.setExtranonce(m.Method, m.Params, 0); err != nil || d.subscribed || stratum.IsNull(m.ID) {
		return err
	}
	// NiceHash's note has this as the answer to the subscription.
	return d.Dispatch(stratum.Message{ID: m.ID, Result: json.RawMessage("true")})
}

// read takes the job id, and then either four words and the time, or all of those in hex.
func (d *kaspa) read(items []json.RawMessage) (longJob, error) {
	start, badJob := readKaspaJob(items[1], items[2])
	job, err := d.newJob(items[0], json.RawMessage("false"))
	return longJob{
		job: job, start: work.Header{Bytes: slices.Concat(start, make([]byte, 32))},
		submit: d.submitting(job.ID, func(nonces *longnonce.Series, share work.Share) []any { return []any{"0x" + nonces.Nonce(share)} }),
	}, cmp.Or(badJob, err)
}

func readKaspaJob(hash, time json.RawMessage) ([]byte, error) {
	words, err := stratum.ParseList(hash, 0)
	if err != nil {
		var h stratum.HexReader
		start := make([]byte, kaspaJobSize)
		h.Exactly("the job", hash, start)
		return start, h.Err
	}
	var start []byte
	for _, value := range append(words, time) {
		word, err := strconv.ParseUint(stratum.Unquoted(value), 10, 64)
		if err != nil || len(words) != 4 {
			return nil, errors.New("the job is not four words and a time, each of 64 bits")
		}
		start = binary.LittleEndian.AppendUint64(start, word)
	}
	return start, nil
}
