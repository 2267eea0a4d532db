package dialect

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"

	"adit/internal/pool/stratum"
	"adit/internal/work"
)

// Zcash's dialect is ZIP 301. A job is the header's fields, each in the header's byte order, and the two extranonces
// are the header's nonce.

const zcashNonceSize = 32

var equihashSize = regexp.MustCompile(`^"\d+_\d+"$`)

type zcash struct{ v1 }

func newZcash() stratum.Dialect {
	return &zcash{v1{parseExtranonce: parseZcashExtranonce, parseSubscription: func(first json.RawMessage) (id string) {
		_ = json.Unmarshal(first, &id) // some pools send Bitcoin's list instead
		return cmp.Or(id, parseSubscription(first))
	}}}
}

func (d *zcash) Handshake(s *stratum.Session) error {
	d.start(s)
	var resumed *string
	if d.subscription != "" {
		resumed = new(d.subscription)
	}
	host, port, _ := net.SplitHostPort(d.Remote)
	number, _ := strconv.Atoi(port)
	return d.subscribe(d.UserAgent, resumed, host, number)
}

func (d *zcash) Handle(m stratum.Message) error {
	if m.Method != "mining.notify" {
		return d.v1.Handle(m)
	}
	job, j, err := d.parseNotify(m.Params)
	if err != nil {
		return d.UnusableJob(m.Method, err)
	}
	return d.AfterLogin(func() error {
		// Devices vary the last word of the nonce. If extranonce1 reaches into that, all that is left is rolled.
		j.extranonce, j.rollSize = d.extranonce, d.extranonce.size-4
		if j.rollSize < 0 {
			j.rollSize, job.FixedBits = d.extranonce.size, 32
		}
		job.Template, job.Extranonce = j, d.extranonce.String()
		d.Publish(job)
		return nil
	})
}

// parseZcashExtranonce reads extranonce1, which follows skip other items. The rest of the nonce is the miner's, whatever
// size a pool may add.
func parseZcashExtranonce(value json.RawMessage, skip int) (extranonce, error) {
	items, err := stratum.ParseList(value, skip+1)
	if err != nil {
		return extranonce{}, err
	}
	var h stratum.HexReader
	prefix := h.UpTo("extranonce1", items[skip], zcashNonceSize-1)
	return extranonce{prefix, zcashNonceSize - len(prefix)}, h.Err
}

func (d *zcash) parseNotify(params json.RawMessage) (stratum.Job, *zcashJob, error) {
	items, err := stratum.ParseList(params, 8)
	if err != nil {
		return stratum.Job{}, nil, err
	}
	var h stratum.HexReader
	f := make([]byte, 108)
	previous, ntime, nbits := f[4:36], f[100:104], f[104:]
	h.Exactly("version", items[1], f[:4])
	h.Exactly("prevhash", items[2], previous)
	h.Exactly("the Merkle root", items[3], f[36:68])
	h.Exactly("the reserved field", items[4], f[68:100])
	h.Exactly("ntime", items[5], ntime)
	h.Exactly("nbits", items[6], nbits)
	job, err := d.newJob(items[0], items[7])
	job.Previous, job.Bits = [32]byte(previous), work.Bits(binary.LittleEndian.Uint32(nbits))
	network := job.Bits.Difficulty() * d.Algorithm.DifficultyFactor // ccminer has it on the scale of shares
	j := &zcashJob{user: d.User, id: job.ID, fields: f, ntime: ntime, networkDifficulty: network}
	return job, j, cmp.Or(h.Err, checkEquihashKind(items[8:]), err)
}

// checkEquihashKind reads the size and the personalization that s-nomp adds to a job.
func checkEquihashKind(extra []json.RawMessage) error {
	if len(extra) == 0 || !equihashSize.Match(extra[0]) {
		return nil
	}
	size, personal := stratum.Unquoted(extra[0]), "ZcashPoW"
	if len(extra) > 1 && !stratum.IsNull(extra[1]) {
		personal = stratum.Unquoted(extra[1])
	}
	if size != "200_9" || personal != "ZcashPoW" {
		return fmt.Errorf("it is for Equihash %s with %s, and adit solves only 200_9 with ZcashPoW", size, personal)
	}
	return nil
}

type zcashJob struct {
	user              string
	id                json.RawMessage
	fields, ntime     []byte // the header up to its nonce, and the time in that
	networkDifficulty float64
	extranonce        extranonce
	rollSize          int // bytes after extranonce1 that the roll fills
}

func (j *zcashJob) Facts(roll uint64) work.Facts {
	return work.Facts{NetworkDifficulty: j.networkDifficulty, Extranonce2: rollBytes(roll, j.rollSize)}
}

func (j *zcashJob) Header(roll uint64) (work.Header, bool) {
	header := slices.Concat(j.fields, j.extranonce.prefix, rollBytes(roll, j.rollSize), make([]byte, j.extranonce.size-j.rollSize))
	return work.Header{Bytes: header}, roll>>(8*j.rollSize) == 0
}

func (j *zcashJob) Submission(share work.Share) (stratum.Request, error) {
	h, _ := j.Header(share.Roll)
	header := binary.LittleEndian.AppendUint32(h.Bytes[:len(h.Bytes)-4], share.Nonce)
	extranonce2 := header[len(header)-j.extranonce.size:]
	params := []any{j.user, j.id, hex.EncodeToString(j.ntime), hex.EncodeToString(extranonce2), hex.EncodeToString(share.Proof)}
	return stratum.Request{Method: "mining.submit", Params: params}, nil
}
