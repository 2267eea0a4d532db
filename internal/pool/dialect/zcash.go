package stratum

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"

	"adit/internal/algo"
	"adit/internal/pool/source"
	"adit/internal/work"
)

// Zcash's dialect is ZIP 301. A job is the header's fields, each in the header's byte order, and the two extranonces
// are the header's nonce.

const zcashNonceSize = 32

var equihashSize = regexp.MustCompile(`^"\d+_\d+"$`)

func (c *Client) speaksZcash() bool { return c.Algorithm.Dialect == algo.DialectZcash }

func (s *session) subscribeToZcash() error {
	var resumed *string
	if id := s.subscription; id != "" {
		resumed = &id
	}
	host, port, _ := net.SplitHostPort(s.address)
	number, _ := strconv.Atoi(port)
	return s.subscribe(s.Agent, resumed, host, number)
}

// parseZcashExtranonce reads extranonce1, which follows skip other items. The rest of the nonce is the miner's, whatever
// size a pool may add.
func parseZcashExtranonce(value json.RawMessage, skip int) (extranonce, error) {
	items, err := parseList(value, skip+1)
	if err != nil {
		return extranonce{}, err
	}
	var h hexReader
	prefix := h.upTo("extranonce1", items[skip], zcashNonceSize-1)
	return extranonce{string(prefix), zcashNonceSize - len(prefix)}, h.err
}

// parseZcashNotify keeps the Merkle root and the reserved field as the notice's coinbase.
func parseZcashNotify(params json.RawMessage) (n notice, clean bool, err error) {
	items, err := parseList(params, 8)
	if err != nil {
		return n, false, err
	}
	var h hexReader
	n.coinbase1, n.coinbase2 = make([]byte, 32), make([]byte, 32)
	h.exactly("version", items[1], n.version[:])
	h.exactly("prevhash", items[2], n.previous[:])
	h.exactly("the Merkle root", items[3], n.coinbase1)
	h.exactly("the reserved field", items[4], n.coinbase2)
	h.exactly("ntime", items[5], n.time[:])
	h.exactly("nbits", items[6], n.nbits[:])
	if h.err != nil {
		return n, false, h.err
	}
	if err := checkEquihashKind(items[8:]); err != nil {
		return n, false, err
	}
	n.id, clean, err = parseIDAndClean(items[0], items[7])
	return n, clean, err
}

// checkEquihashKind reads the size and the personalization that s-nomp adds to a job.
func checkEquihashKind(extra []json.RawMessage) error {
	if len(extra) == 0 || !equihashSize.Match(extra[0]) {
		return nil
	}
	size, personal := unquoted(extra[0]), "ZcashPoW"
	if len(extra) > 1 && !isNull(extra[1]) {
		personal = unquoted(extra[1])
	}
	if size != "200_9" || personal != "ZcashPoW" {
		return fmt.Errorf("it is for Equihash %s with %s, and adit solves only 200_9 with ZcashPoW", size, personal)
	}
	return nil
}

// zcashLayout leaves the end of the nonce to the devices. If extranonce1 reaches into that, all that is left is rolled.
func zcashLayout(a *algo.Algorithm, n notice, e extranonce) (layout, error) {
	start := slices.Concat(n.version[:], n.previous[:], n.coinbase1, n.coinbase2, n.time[:], n.nbits[:], []byte(e.prefix))
	l := layout{
		header: func(extranonce2 []byte) []byte {
			return slices.Concat(start, extranonce2, make([]byte, e.size-len(extranonce2)))
		},
		room: a.Usual().Info().NonceOffset - len(start),
		bits: source.Bits(binary.LittleEndian.Uint32(n.nbits[:])),
	}
	if l.room < 0 {
		l.room, l.fixedBits = e.size, 32
	}
	return l, nil
}

func (s *session) zcashShareOf(j *job, share work.Share) []any {
	h, _ := j.Header(share.Roll)
	header := s.Algorithm.Usual().Info().Complete(h, work.Candidate{Nonce: share.Nonce}).Bytes
	ours := header[len(header)-j.extranonce.size:]
	return []any{s.User, j.id, hex.EncodeToString(j.time[:]), hex.EncodeToString(ours), hex.EncodeToString(share.Proof)}
}
