package dialect

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"adit/internal/pool/client"
	"adit/internal/pool/stratum"
	"adit/internal/work"
)

const (
	notifyItems = 9 // the last is the clean flag, which some pools leave out
	maxBranches = 32
)

// bitcoin is Stratum V1 as Bitcoin's pools speak it, or a variant of that.
type bitcoin struct {
	v1
	variant
	versionRolling
	latest stratum.Job
}

// A variant differs from Bitcoin in the items of mining.notify, and in how they make a header.
type variant struct {
	extraItems int
	// read takes the variant's own items out of the list, which leaves Bitcoin's.
	read func(c *client.Config, items *notifyReader) builder
}

// A builder binds a notification to an extranonce.
type builder func(n *notify, e extranonce) (bitcoinJob, error)

func (v variant) dialect() stratum.Dialect {
	return &bitcoin{v1: v1{parseSubscription: parseSubscription, parseExtranonce: parseExtranonce}, variant: v}
}

func (d *bitcoin) Handshake(s *stratum.Session) error {
	d.start(s)
	d.askedVersions = false
	d.versionMask.Store(0)
	// BIP 310 wants this first. Most pools do not know it, so they are asked only in need.
	if d.Algorithm.RollsVersion || d.smallExtranonce2 {
		if err := d.askToRollVersions(); err != nil {
			return err
		}
	}
	if d.subscription != "" {
		return d.subscribe(d.UserAgent, d.subscription)
	}
	return d.subscribe(d.UserAgent)
}

func (d *bitcoin) Handle(m stratum.Message) error {
	switch m.Method {
	case "mining.notify":
		n, build, err := d.parseNotify(m.Params)
		if err != nil {
			return d.UnusableJob(m.Method, err)
		}
		return d.AfterLogin(func() error { return d.bind(n, build) })
	case "mining.set_version_mask":
		return d.WithFirstParam(m, d.narrowVersionMask)
	}
	return d.v1.Handle(m)
}

// bind builds a job with the present extranonce, and publishes it.
func (d *bitcoin) bind(n *notify, build builder) error {
	j, err := build(n, d.extranonce)
	if err != nil {
		return d.UnusableJob("mining.notify", err)
	}
	j.user, j.id, j.poolMask = d.User, n.ID, &d.versionMask
	d.latest = n.Job
	d.latest.Template, d.latest.Bits, d.latest.Extranonce = j, j.bits, d.extranonce.String()
	d.publishLatest()
	d.smallExtranonce2 = j.rollSize < ampleExtranonce2 && j.rollable
	if d.smallExtranonce2 {
		return d.askToRollVersions()
	}
	return nil
}

// publishLatest offers the latest job under the present version mask.
func (d *bitcoin) publishLatest() {
	j := d.latest.Template.(bitcoinJob)
	if j.rollable {
		j.mask = d.versionMask.Load()
	}
	d.latest.Template = j
	d.Publish(d.latest)
	d.latest.Clean = false // if it is offered again
}

// A notify is a mining.notify, with each field's bytes in the order of the wire.
type notify struct {
	stratum.Job
	coinbase1, coinbase2 []byte
	branches             [][32]byte
	version, nbits, time [4]byte
}

type notifyReader struct {
	stratum.HexReader
	items []json.RawMessage
}

// take reads item i and removes it.
func (r *notifyReader) take(i int, name string, size int) []byte {
	field := make([]byte, size)
	r.Exactly(name, r.items[i], field)
	r.items = slices.Delete(r.items, i, i+1)
	return field
}

func (d *bitcoin) parseNotify(params json.RawMessage) (*notify, builder, error) {
	items, err := stratum.ParseList(params, notifyItems+d.extraItems)
	if len(items) == notifyItems-1 && d.extraItems == 0 {
		items, err = append(items, nil), nil
	}
	if err != nil {
		return nil, nil, err
	}
	r := notifyReader{items: items}
	build := d.read(&d.Config, &r)
	job, err := d.newJob(r.items[0], r.items[8])
	if err != nil {
		return nil, nil, err
	}
	branches, err := stratum.ParseList(r.items[4], 0)
	if err != nil || len(branches) > maxBranches {
		return nil, nil, fmt.Errorf("the Merkle branches are not a list of up to %d", maxBranches)
	}
	n := &notify{Job: job, branches: make([][32]byte, len(branches))}
	r.Exactly("prevhash", r.items[1], n.Previous[:])
	n.coinbase1 = r.UpTo("coinb1", r.items[2], stratum.MaxLine)
	n.coinbase2 = r.UpTo("coinb2", r.items[3], stratum.MaxLine)
	for i, branch := range branches {
		r.Exactly("a Merkle branch", branch, n.branches[i][:])
	}
	r.Number("version", r.items[5], n.version[:])
	r.Number("nbits", r.items[6], n.nbits[:])
	r.Number("ntime", r.items[7], n.time[:])
	return n, build, r.Err
}

// parseExtranonce reads extranonce1 and the size of extranonce2, which follow skip other items.
func parseExtranonce(value json.RawMessage, skip int) (extranonce, error) {
	items, err := stratum.ParseList(value, skip+2)
	if err != nil {
		return extranonce{}, err
	}
	size, err := strconv.ParseFloat(stratum.Unquoted(items[skip+1]), 64)
	if err != nil || size < 0 || size > maxExtranonce2 || size != math.Trunc(size) {
		return extranonce{}, fmt.Errorf("the extranonce2 size must be from 0 to %d, not %s", maxExtranonce2, items[skip+1])
	}
	var h stratum.HexReader
	prefix := h.UpTo("extranonce1", items[skip], maxExtranonce1)
	return extranonce{prefix, int(size)}, h.Err
}

// parseSubscription finds the id of the mining.notify subscription, among several pairs or in one. It may be absent.
func parseSubscription(subscriptions json.RawMessage) string {
	pairs, _ := stratum.ParseList(subscriptions, 0)
	for _, each := range append(pairs, subscriptions) {
		var pair []string
		if json.Unmarshal(each, &pair) == nil && len(pair) == 2 && pair[0] == "mining.notify" {
			return pair[1]
		}
	}
	return ""
}

// A bitcoinJob's headers run through every extranonce2, and then again for each version that may be rolled.
type bitcoinJob struct {
	header   func(extranonce2 []byte) []byte
	rollSize int    // bytes at the start of extranonce2 that the roll fills
	suffix   []byte // the rest of extranonce2
	// ending is the parameters of mining.submit from ntime on.
	ending func(nonce uint32) []any
	bits   work.Bits
	height uint32
	versions

	user string
	id   json.RawMessage
}

func (j bitcoinJob) extranonce2(roll uint64) []byte {
	return append(rollBytes(roll, j.rollSize), j.suffix...)
}

func (j bitcoinJob) Facts(roll uint64) work.Facts {
	return work.Facts{Height: j.height, NetworkDifficulty: j.bits.Difficulty(), Extranonce2: j.extranonce2(roll)}
}

func (j bitcoinJob) Header(roll uint64) (work.Header, bool) {
	rolled, fits := j.spread(roll >> (8 * j.rollSize))
	if !fits {
		return work.Header{}, false
	}
	header := j.header(j.extranonce2(roll))
	binary.LittleEndian.PutUint32(header, binary.LittleEndian.Uint32(header)|rolled)
	return work.Header{Bytes: header}, true
}

func (j bitcoinJob) Submission(share work.Share) (stratum.Request, error) {
	params := append([]any{j.user, j.id, hex.EncodeToString(j.extranonce2(share.Roll))}, j.ending(share.Nonce)...)
	rolled, _ := j.spread(share.Roll >> (8 * j.rollSize))
	mask := j.poolMask.Load()
	if rolled&^mask != 0 {
		return stratum.Request{}, errors.New("its version is no longer allowed")
	}
	if mask != 0 && j.rollable {
		params = append(params, fmt.Sprintf("%08x", j.version&mask|rolled))
	}
	return stratum.Request{Method: "mining.submit", Params: params}, nil
}
